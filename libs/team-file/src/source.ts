import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { isScalar, Lexer, LineCounter, parseAllDocuments, type Document, type YAMLError } from 'yaml';
import { TeamFileError, type Place } from './mistakes.js';

/** A file that is well-formed YAML, which JSON is too. */
export interface Source {
  document: Document.Parsed;
  placeOf: (offset: number) => Place;
}

const MOST_BYTES = 4 * 1024 * 1024;
/** Room for every edge among 200 members. The parser needs hundreds of bytes for each. */
const MOST_TOKENS = 1_000_000;
const QUOTE_IT = 'If this is text, put it in quotes.';

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  BAD_SCALAR_START: QUOTE_IT,
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put text that contains ": " in quotes.',
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that each key has ": " after it.',
  TAB_AS_INDENT: 'Indent with spaces.',
  TAG_RESOLVE_FAILED: QUOTE_IT,
  UNEXPECTED_TOKEN: QUOTE_IT,
};

/** What comes along when a file is pasted from a page or a chat. The parser's own words would not name it. */
const PASTED: [RegExp, string][] = [
  [/^\s*```/, 'This is a Markdown code fence. Remove it, and the one at the end.'],
  [/^\s*\/[/*]/, 'A comment begins with #, also in JSON.'],
  [/^[ -]*\u00a0|:\u00a0/, 'This line has a no-break space. Type an ordinary space in its place.'],
];

function refusing(file: string, namedAt: Place | undefined): (why: string) => never {
  return (why) => {
    throw new TeamFileError([
      namedAt ? { ...namedAt, message: `${file} ${why}` } : { file, message: `This file ${why}` },
    ]);
  };
}

export function unreadable(file: string, namedAt: Place | undefined): (error: NodeJS.ErrnoException) => never {
  return ({ errno = 0, message }) =>
    refusing(file, namedAt)(`cannot be read: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`);
}

/** Up to one byte more than `most`, which shows that the file is larger. */
export async function readStart(file: string, most: number, namedAt?: Place): Promise<Buffer> {
  try {
    return await buffer(createReadStream(file, { end: most }));
  } catch (error) {
    return unreadable(file, namedAt)(error as Error);
  }
}

/** `namedAt` is the place in another file that names this one. */
export async function readText(file: string, namedAt?: Place): Promise<string> {
  const bytes = await readStart(file, MOST_BYTES, namedAt);
  if (bytes.length > MOST_BYTES) refusing(file, namedAt)(`is larger than ${MOST_BYTES / 1024 / 1024} MB.`);
  const text = legacyHookDecode(bytes).replace(/\r\n?/g, '\n');
  requireDecoded(file, text);
  return text;
}

export async function readSource(file: string, namedAt?: Place): Promise<Source> {
  const text = await readText(file, namedAt);
  for (let count = 0, tokens = new Lexer().lex(text); !tokens.next().done;) {
    if (++count > MOST_TOKENS) refusing(file, namedAt)('has more than a million values and marks.');
  }
  const lineCounter = new LineCounter();
  const placeOf = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  // Repeated keys are found later, with both of their lines, and in linear time.
  const documents = parseAllDocuments(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  // One slip sets off many errors, so only the first is worth reading.
  const [error] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (error) {
    const place = placeOf(error.pos[0]);
    throw new TeamFileError([{ ...place, message: explain(error, text.split('\n')[(place.line ?? 1) - 1] ?? '') }]);
  }
  const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (second) {
    const message = 'A second document begins here. Give each team a file of its own.';
    throw new TeamFileError([{ ...placeOf(second.range[0]), message }]);
  }
  return { document: document ?? refusing(file, namedAt)('is empty.'), placeOf };
}

function requireDecoded(file: string, text: string): void {
  const at = text.search(/[\0\ufffd]/);
  if (at < 0) return;
  const lines = text.slice(0, at + 1).split('\n');
  const message = 'This is not UTF-8 text. Save the file as UTF-8.';
  throw new TeamFileError([{ file, line: lines.length, column: lines.at(-1)?.length, message }]);
}

function explain({ code, message }: YAMLError, line: string): string {
  if (code === 'RESOURCE_EXHAUSTION') return 'This is nested too deeply.';
  return PASTED.find(([sign]) => sign.test(line))?.[1] ?? `${message}. ${ADVICE[code] ?? ''}`.trim();
}
