// What the generated pages are made of.

export const code = (text) => `\`${text}\``;

/** Prose, in which only `code` is markup. */
export const prose = (text = '') =>
  text.replace(/`[^`]*`|[<>*_]/g, (found) => (found.length > 1 ? found : `\\${found}`));

export function table(headings, rows) {
  const line = (cells) =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replace(/\s*\n\s*/g, ' ')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

export const page = (title, ...blocks) =>
  `${['<!-- Written by `npm run generate`. -->', `# ${title}`, ...blocks].join('\n\n')}\n`;

/** The items by their key, with the keys in the order in which they first occur. */
export function groups(items, keyOf) {
  const found = new Map();
  for (const item of items) found.set(keyOf(item), [...(found.get(keyOf(item)) ?? []), item]);
  return [...found];
}
