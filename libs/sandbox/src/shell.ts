export function quoted(word: string): string {
  if (word.includes('\0')) throw new Error('A command, a path or a variable cannot hold a NUL character.');
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

export function shellLine(words: string[]): string {
  return words.map(quoted).join(' ');
}
