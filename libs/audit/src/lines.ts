import { constants } from 'node:buffer';
import { Refusal } from '#lib/rules';

const LINE_FEED = 10;
/** Each line was one string when it was written, and is joined with the chunk that ends it. */
const LONGEST_LINE = constants.MAX_STRING_LENGTH - 1024 * 1024;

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
  const held: Buffer[] = [];
  let heldBytes = 0;
  for await (const chunk of input) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) yield take([...held.splice(0), chunk.subarray(0, end)]);
    held.push(chunk.subarray(end));
    heldBytes = (end > 0 ? 0 : heldBytes) + chunk.length - end;
    if (heldBytes > LONGEST_LINE)
      throw new Refusal('damaged', 'The file has a line longer than any that Muster writes.');
  }
  yield take(held);
}
