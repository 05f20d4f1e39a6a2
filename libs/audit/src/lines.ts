const LINE_FEED = 10;

/** Whole lines, and how many bytes of the input they took. */
export interface Lines {
  lines: string[];
  bytes: number;
}

/** Splits at line feeds alone: `readline` also splits at U+2028, which JSON leaves as it is. */
export async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Lines> {
  const take = (parts: Buffer[]): Lines => {
    const bytes = Buffer.concat(parts);
    const lines = bytes.toString().replaceAll('\r\n', '\n').split('\n');
    if (lines.at(-1) === '') lines.pop();
    return { lines, bytes: bytes.length };
  };
  let held: Buffer[] = [];
  for await (const chunk of input) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) yield take([...held.splice(0), chunk.subarray(0, end)]);
    held = [...held, chunk.subarray(end)];
  }
  yield take(held);
}
