import type { Head } from '#lib/log';
import { iso, type LogEvent, type Seq } from '#lib/rules';

/**
 * The three kinds of line in an export, all of them CloudEvents. A reader writes each line again from what it has
 * checked and demands the same text, so nothing can be shown in a line that its hash or signature does not cover.
 */
export const SOURCE = 'urn:muster:team:';
export const BLOB = 'blob.attached';
export const CLOSING = 'export.signed';

const DATA = ',"data":';

/** The attributes of a line, as far as they can be believed before it is checked. */
export interface Attributes {
  id: string;
  source: string;
  type: string;
  time: string;
  actor: string;
  cause?: number;
  chain?: number;
  /** The version of the rules, which only an input has, and its idempotency key. */
  rules?: number;
  requestkey?: string;
  requestdigest?: string;
  hash: string;
  key: string;
  signature: string;
  data: unknown;
}

/** Lines are put together as text, since building an object for each is what would take longest. */
function lineOf(stream: string, id: string, attributes: string, data: string): string {
  return `{"specversion":"1.0","id":${id},"source":${quotedSource(stream)}${attributes}${DATA}${data}}`;
}

/** For what most lines have in common with the line before. */
function reusing<Given, Made>(make: (given: Given) => Made): (given: Given) => Made {
  let last: { given: Given; made: Made } | undefined;
  return (given) => (last && last.given === given ? last : (last = { given, made: make(given) })).made;
}

const quote = (text: string): string => JSON.stringify(text);
const quotedSource = reusing((stream: string) => quote(SOURCE + stream));
const [quotedType, quotedActor, written] = [reusing(quote), reusing(quote), reusing(iso)];
const readTime = reusing(Date.parse);

/** A quote inside a string is escaped, so the first match is the attribute. */
export function dataOf(line: string): string {
  return line.slice(line.indexOf(DATA) + DATA.length, -1);
}

/** What stands before and after the data in an event's stored line. */
export function aroundData({ seq, type, time, cause, actor, chain, input }: LogEvent): [string, string] {
  return [
    `[${seq},${quotedType(type)},${time},${cause},${quotedActor(actor)},${chain},`,
    input ? `,${JSON.stringify(input)}]` : ']',
  ];
}

/** `data` is the stored bytes, never parsed and written again. */
export function eventLine(stream: string, event: LogEvent, data: string, hash: string): string {
  const { seq, type, time, actor, cause, chain, input } = event;
  let attributes = `,"type":${quotedType(type)},"time":"${written(time)}","actor":${quotedActor(actor)}`;
  if (cause !== null) attributes += `,"cause":${cause}`;
  if (chain !== null) attributes += `,"chain":${chain}`;
  if (input) attributes += `,"rules":${input.rules}`;
  if (input?.request)
    attributes += `,"requestkey":${quote(input.request.key)},"requestdigest":${quote(input.request.digest)}`;
  return lineOf(stream, `"${seq}"`, `${attributes},"hash":"${hash}"`, data);
}

export function eventFrom(attributes: Attributes, seq: Seq): LogEvent {
  const { type, time, actor, cause = null, chain = null, rules, requestkey, requestdigest = '', data } = attributes;
  const request = requestkey === undefined ? undefined : { key: requestkey, digest: requestdigest };
  const input = rules === undefined ? undefined : { rules, request };
  return { seq, type, time: readTime(time), cause, actor, chain, data, input };
}

export function blobLine(stream: string, digest: string, content: string): string {
  return lineOf(stream, quote(digest), `,"type":"${BLOB}"`, content);
}

/** Without a signature, it is the text that is signed. */
export function closingLine(stream: string, head: Head, time: string, key: string, signature?: string): string {
  const data = JSON.stringify({ events: head.seq, hash: head.hash });
  const attributes = JSON.stringify({ type: CLOSING, time, key, signature }).slice(1, -1);
  return lineOf(stream, quote(`signed-${head.seq}-${time}`), `,${attributes}`, data);
}
