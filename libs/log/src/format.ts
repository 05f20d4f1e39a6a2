import { hash } from 'node:crypto';
import { compressSync, uncompressSync } from 'snappy';
import { Refusal, type InputStamp, type LogEvent, type Seq } from '#lib/rules';

/** The version of how events are stored and hashed. */
export const FORMAT = 1;

/** How much of each event's hash is stored with it: enough to say which event of a commit was changed. */
const MARK_LENGTH = 4;

/** Where a stream stands: its last event, and the hash that covers everything up to it. */
export interface Head {
  seq: Seq;
  hash: string;
}

/** The events that one stream added in one commit. */
export interface Commit {
  first_seq: Seq;
  last_seq: Seq;
  format: number;
  hash: string;
  marks: string;
  /** A line each, compressed with Snappy: consequences repeat much of their input, so this about halves them. */
  events: Buffer;
}

type Stored = [Seq, string, number, Seq | null, string, Seq | null, unknown, InputStamp?];

export function encode({ seq, type, time, cause, actor, chain, data, input }: LogEvent): string {
  const stored: Stored = [seq, type, time, cause, actor, chain, data];
  if (input) stored.push(input);
  return JSON.stringify(stored);
}

export function decode(line: string): LogEvent {
  const [seq, type, time, cause, actor, chain, data, input] = JSON.parse(line) as Stored;
  return { seq, type, time, cause, actor, chain, data, input };
}

export function digest(text: string): string {
  return hash('sha256', text, 'base64url');
}

/** The head of an empty stream. It ties the hash chain to the stream, so that one log cannot pass for another. */
export function origin(stream: string): Head {
  return { seq: 0, hash: digest(`muster/${FORMAT}/${stream}`) };
}

export function nextHash(previous: string, line: string): string {
  return digest(previous + line);
}

function hashLines({ hash }: Head, lines: string[]): Pick<Commit, 'hash' | 'marks'> {
  let marks = '';
  for (const line of lines) {
    hash = nextHash(hash, line);
    marks += hash.slice(0, MARK_LENGTH);
  }
  return { hash, marks };
}

export function sealLines(head: Head, lines: string[]): Commit {
  const { hash, marks } = hashLines(head, lines);
  const events = compressSync(lines.join('\n'));
  return { first_seq: head.seq + 1, last_seq: head.seq + lines.length, format: FORMAT, hash, marks, events };
}

/** The commit's lines as they are stored, unchecked. */
export function linesOf({ first_seq, events }: Pick<Commit, 'first_seq' | 'events'>): string[] {
  try {
    return (uncompressSync(events, { asBuffer: false }) as string).split('\n');
  } catch (error) {
    throw damaged(first_seq, 'it cannot be read', error);
  }
}

export function headOf(commit: Commit): Head {
  return { seq: commit.last_seq, hash: commit.hash };
}

export function damaged(seq: Seq, what: string, cause?: unknown): Refusal {
  const message = `The log is damaged at event ${seq}: ${what}. The team is set aside until it is restored from a backup.`;
  return new Refusal('damaged', message, { seq }, { cause });
}

/** The commit's lines, once they are shown to follow from `head`. Throws a refusal that names the first that does not. */
export function unseal(head: Head, commit: Commit): string[] {
  if (commit.format !== FORMAT) {
    throw new Refusal('damaged', `Event ${commit.first_seq} has format ${commit.format}. Upgrade Muster to read it.`);
  }
  if (commit.first_seq !== head.seq + 1) throw damaged(head.seq + 1, 'it is missing');
  const lines = linesOf(commit);
  const { marks, hash } = hashLines(head, lines);
  if (hash === commit.hash && head.seq + lines.length === commit.last_seq) return lines;
  let same = 0;
  while (same < marks.length && marks[same] === commit.marks[same]) same++;
  throw damaged(
    Math.min(commit.first_seq + Math.floor(same / MARK_LENGTH), commit.last_seq),
    'it does not match its hash',
  );
}
