import type { Head } from '#lib/log';
import type { LogEvent } from '#lib/rules';
import { iso } from '../log.js';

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

function lineOf(stream: string, id: string, attributes: Partial<Attributes>, data: string): string {
  const envelope = JSON.stringify({ specversion: '1.0', id, source: SOURCE + stream, ...attributes });
  return `${envelope.slice(0, -1)}${DATA}${data}}`;
}

/** A quote inside a string is escaped, so the first match is the attribute. */
export function dataOf(line: string): string {
  return line.slice(line.indexOf(DATA) + DATA.length, -1);
}

/** What stands before and after the data in an event's stored line. */
export function aroundData({ seq, type, time, cause, actor, chain, input }: LogEvent): [string, string] {
  return [
    `${JSON.stringify([seq, type, time, cause, actor, chain]).slice(0, -1)},`,
    input ? `,${JSON.stringify(input)}]` : ']',
  ];
}

/** `data` is the stored bytes, never parsed and written again. */
export function eventLine(stream: string, event: LogEvent, data: string, hash: string): string {
  const { seq, type, time, actor, cause, chain, input } = event;
  const attributes = {
    type,
    time: iso(time),
    actor,
    cause: cause ?? undefined,
    chain: chain ?? undefined,
    rules: input?.rules,
    requestkey: input?.request?.key,
    requestdigest: input?.request?.digest,
    hash,
  };
  return lineOf(stream, String(seq), attributes, data);
}

export function eventFrom(attributes: Attributes): LogEvent {
  const { id, type, time, actor, cause = null, chain = null, rules, requestkey, requestdigest = '', data } = attributes;
  const request = requestkey === undefined ? undefined : { key: requestkey, digest: requestdigest };
  const input = rules === undefined ? undefined : { rules, request };
  return { seq: Number(id), type, time: Date.parse(time), cause, actor, chain, data, input };
}

export function blobLine(stream: string, digest: string, content: string): string {
  return lineOf(stream, digest, { type: BLOB }, content);
}

/** Without a signature, it is the text that is signed. */
export function closingLine(stream: string, head: Head, time: string, key: string, signature?: string): string {
  const data = JSON.stringify({ events: head.seq, hash: head.hash });
  return lineOf(stream, `signed-${head.seq}-${time}`, { type: CLOSING, time, key, signature }, data);
}
