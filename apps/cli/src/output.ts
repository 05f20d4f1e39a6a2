import { createRequire } from 'node:module';
import { styleText } from 'node:util';
import type { Command } from 'commander';
import type stringWidth from 'string-width';

export type Style = Parameters<typeof styleText>[0];
export type Cell = string | number | null | undefined;

/** What a terminal acts on rather than shows: control characters, and those that reorder a line. */
const ACTIVE = /(?![\n\t])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
/** One column for each character: Latin letters, and the signs that we write ourselves. */
const NARROW = /^[ -~\u00c0-\u024f…→]*$/;
const NARROWEST_COLUMN = 20;

/** Text from a person, a model or a tool, with whatever a terminal would act on spelled out as `\u001b`. */
export function safe(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(ACTIVE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Safe text that stays on its line. */
export function oneLine(text: string): string {
  return safe(text).replace(/[\n\t][\n\t ]*/g, ' ');
}

/** Colour, where the stream is a terminal that wants it. Make the text safe first. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

export function print(text = ''): void {
  process.stdout.write(`${text}\n`);
}

/** A line for the person, which stays out of what a script captures. */
export function tell(text: string): void {
  process.stderr.write(`${oneLine(text)}\n`);
}

/** What to print for a new secret. It is alone on standard output, so that a script can capture it. */
export function shownOnce(done: string, noun: string, secret: string): string {
  tell(done);
  tell(`${noun} is shown only now:`);
  return oneLine(secret);
}

export function warn(text: string): void {
  process.stderr.write(`${paint('yellow', 'warning:', process.stderr)} ${safe(text)}\n`);
}

/** JSON that is safe for a terminal, and parses to the same value. */
export function jsonText(value: unknown, indent?: number): string {
  return safe(JSON.stringify(value, null, indent));
}

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<{ json?: boolean }>().json === true;
}

/** Prints the value with `--json`, and otherwise what `forPeople` gives, which must be safe already. */
export function show(command: Command, value: unknown, forPeople: () => string): void {
  print(wantsJson(command) ? jsonText(value, 2) : forPeople());
}

let measure: typeof stringWidth | undefined;

/** How many columns of a terminal the text takes. The library is slow to load, and `--help` has no use for it. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  measure ??= (createRequire(import.meta.url)('string-width') as { default: typeof stringWidth }).default;
  return measure(text);
}

export function clip(text: string, width: number): string {
  if (width === Infinity || widthOf(text) <= width) return text;
  if (NARROW.test(text)) return `${text.slice(0, Math.max(0, width - 1))}…`;
  let [kept, used] = ['', 0];
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    used += widthOf(segment);
    if (used >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/**
 * Columns that line up in any script. Cells are made safe, and a column of numbers is set flush right. On a terminal
 * the last column is cut to fit.
 */
export function table(headings: string[], rows: Cell[][], whenEmpty = 'None.'): string {
  if (rows.length === 0) return whenEmpty;
  const written = (cell: Cell): string => (typeof cell === 'number' ? count(cell) : oneLine(cell ?? ''));
  const lines = [headings.map((heading) => heading.toUpperCase()), ...rows.map((row) => row.map(written))];
  // Measuring is slow, and a long list repeats most of its words.
  const widths = new Map<string, number>();
  const ofWord = (word: string): number => widths.get(word) ?? widths.set(word, widthOf(word)).get(word) ?? 0;
  const measured = (text: string): number =>
    NARROW.test(text) ? text.length : text.split(' ').reduce((sum, word) => sum + 1 + ofWord(word), -1);
  const columns = headings.map((_, at) => {
    const numeric = rows.every((row) => typeof row[at] === 'number');
    const padded = numeric || at < headings.length - 1 ? lines : [];
    return { numeric, width: padded.reduce((most, line) => Math.max(most, measured(line[at] ?? '')), 0) };
  });
  const used = columns.slice(0, -1).reduce((sum, { width }) => sum + width + 2, 0);
  const room = Math.max(NARROWEST_COLUMN, (process.stdout.columns || Infinity) - used);
  const [head = '', ...body] = lines.map((line) =>
    columns
      .map(({ width, numeric }, at) => {
        const text = line[at] ?? '';
        if (at === columns.length - 1 && !numeric) return clip(text, room);
        const gap = ' '.repeat(width - measured(text));
        return numeric ? gap + text : text + gap;
      })
      .join('  ')
      .trimEnd(),
  );
  return [paint('dim', head), ...body].join('\n');
}

/** A label and a value on each line. Values are made safe, and empty ones are left out. */
export function facts(pairs: Record<string, Cell>): string {
  const width = Math.max(...Object.keys(pairs).map((label) => label.length)) + 2;
  return Object.entries(pairs)
    .filter(([, value]) => value !== undefined && value !== null && value !== '')
    .map(([label, value]) => paint('dim', label.padEnd(width)) + indented(safe(String(value)).trimEnd(), width))
    .join('\n');
}

/** Moves every line but the first to the right, so that no line of it can pass for one of ours. */
export function indented(text: string, width: number): string {
  return text.replaceAll('\n', `\n${' '.repeat(width)}`);
}

export function count(amount: number, noun?: string): string {
  const digits = amount.toLocaleString('en-US');
  return noun ? `${digits} ${noun}${amount === 1 ? '' : 's'}` : digits;
}

export function dollars(millionths: number): string {
  return `$${(millionths / 1e6).toFixed(millionths > 0 && millionths < 1e6 ? 4 : 2)}`;
}

/** A word as it must be typed in a shell, for the commands that we suggest. */
export function quoted(word: string): string {
  return /^[\p{L}\p{N}_./:@-]+$/u.test(word) ? word : `'${oneLine(word).replaceAll("'", "'\\''")}'`;
}
