import { paint, widthOf, type Style } from './output.js';

const NARROWEST_TEXT = 30;

/** Some scripts put no spaces between words. Plain ASCII is left whole, so that a link stays one. */
function wordsOf(line: string): string[] {
  return (line.replaceAll('\t', '    ').match(/\s+|\S+/g) ?? []).flatMap((run) =>
    /^[ -~]+$/.test(run)
      ? run
      : Array.from(new Intl.Segmenter(undefined, { granularity: 'word' }).segment(run), ({ segment }) => segment),
  );
}

/** Breaks a line between words. Punctuation should not begin a line, so it may stand just beyond `width`. */
export function broken(line: string, width: number): string[] {
  if (width === Infinity) return [line];
  const parts = [''];
  let used = 0;
  for (const word of wordsOf(line)) {
    const size = widthOf(word);
    const stays = used === 0 || used + size <= width || /^\s+$/.test(word) || (used <= width && /^\p{Po}$/u.test(word));
    if (stays) parts[parts.length - 1] += word;
    else parts.push(word);
    used = stays ? used + size : size;
  }
  return parts.map((part) => part.trimEnd());
}

/** Fits safe text to a terminal, and moves each further line to the column where it began. */
export function wrapped(text: string, column: number, style: Style = 'reset'): string {
  const room = Math.max(NARROWEST_TEXT, (process.stdout.columns || Infinity) - column - 2);
  const set = (line: string, at: number): string =>
    line && ' '.repeat(at && column) + (style === 'reset' ? line : paint(style, line));
  return text
    .split('\n')
    .flatMap((line) => broken(line, room))
    .map(set)
    .join('\n');
}
