import type { LogEvent, Seq } from '#lib/rules';
import { damaged, decode, headOf, linesOf, unseal, type Commit, type Head } from './format.js';
import { SHARED, type Store } from './store.js';

const FIRST_PAGE = 16;
const LARGEST_PAGE = 1024;
const PAGE_BYTES = 2 * 1024 * 1024;
/** Of compressed commits. */
const STORED_PAGE_BYTES = 512 * 1024;
const SEQS_PER_QUERY = 100;
const KEPT_BYTES = 8 * 1024 * 1024;

/** Pages of a stream's commits, from the one that holds the event after `after`. Memory does not grow with the log. */
export async function* readCommits(store: Store, stream: string, after: Seq): AsyncGenerator<Commit[]> {
  for (let size = FIRST_PAGE; ;) {
    // Postgres would take a plain `last_seq > after` near a long log's end to be so rare that it scans the table.
    const page = await store.sql<Commit>`
      SELECT first_seq, last_seq, format, hash, marks, events FROM commits
      WHERE stream = ${stream} AND last_seq - ${after} > 0 AND first_seq >= coalesce(
        (SELECT max(first_seq) FROM commits WHERE stream = ${stream} AND first_seq <= ${after + 1}), 0)
      ORDER BY first_seq LIMIT ${size}`;
    const last = page.at(-1);
    if (last) yield page;
    if (!last || page.length < size) return;
    after = last.last_seq;
    const bytes = page.reduce((sum, commit) => sum + commit.events.length, 0);
    size = Math.max(1, Math.min(LARGEST_PAGE, size * 4, Math.floor((size * STORED_PAGE_BYTES) / bytes)));
  }
}

/** Pages of the events that follow `head`, each checked against the hash chain. */
export async function* readVerified(
  store: Store,
  stream: string,
  head: Head,
): AsyncGenerator<{ events: LogEvent[]; head: Head }> {
  for await (const page of readCommits(store, stream, head.seq)) {
    const events: LogEvent[] = [];
    for (const commit of page) {
      for (const line of unseal(head, commit)) events.push(decode(line));
      head = headOf(commit);
    }
    yield { events, head };
  }
}

/** Up to `limit` events after `after`; fewer where they are large. */
export async function readEvents(store: Store, stream: string, after: Seq, limit: number): Promise<LogEvent[]> {
  const events: LogEvent[] = [];
  let bytes = 0;
  for await (const page of readCommits(store, stream, after)) {
    for (const commit of page) {
      for (const line of linesOf(commit).slice(Math.max(0, after + 1 - commit.first_seq))) {
        events.push(decodeAt(line, after + events.length + 1));
        bytes += line.length;
        if (events.length === limit || bytes > PAGE_BYTES) return events;
      }
    }
  }
  return events;
}

/** Finds events by position. It keeps the commits that it has read, up to a few megabytes, for the next search. */
export class EventFinder {
  private readonly lines = new Map<Seq, string>();
  private bytes = 0;

  constructor(
    private readonly store: Store,
    private readonly stream: string,
  ) {}

  async at(seqs: Seq[]): Promise<Map<Seq, LogEvent>> {
    const found = new Map<Seq, LogEvent>();
    let wanted: Seq[] = [];
    for (const seq of seqs.toSorted((a, b) => a - b)) {
      const line = this.lines.get(seq);
      if (line !== undefined) found.set(seq, decodeAt(line, seq));
      else if (wanted.push(seq) === SEQS_PER_QUERY) {
        await this.read(wanted, found);
        wanted = [];
      }
    }
    if (wanted.length > 0) await this.read(wanted, found);
    return found;
  }

  private async read(wanted: Seq[], found: Map<Seq, LogEvent>): Promise<void> {
    const { store, stream } = this;
    const rows = (): string => wanted.map((seq) => `(${Math.trunc(seq)})`).join(', ');
    const commits = await store.sql<Pick<Commit, 'first_seq' | 'events'>>`
      WITH wanted (seq) AS (VALUES ${rows})
      SELECT first_seq, events FROM commits WHERE stream = ${stream} AND first_seq IN (
        SELECT (SELECT max(first_seq) FROM commits WHERE stream = ${stream} AND first_seq <= wanted.seq) FROM wanted)`;
    for (const commit of commits) {
      const lines = linesOf(commit);
      for (const seq of wanted) {
        const line = lines[seq - commit.first_seq];
        if (line !== undefined) found.set(seq, decodeAt(line, seq));
      }
      if (this.bytes > KEPT_BYTES) continue;
      for (const [at, line] of lines.entries()) {
        this.lines.set(commit.first_seq + at, line);
        this.bytes += line.length;
      }
    }
  }
}

/** The events at these positions, by position. */
export function readEventsAt(store: Store, stream: string, seqs: Seq[]): Promise<Map<Seq, LogEvent>> {
  return new EventFinder(store, stream).at(seqs);
}

export async function readBlob(store: Store, stream: string, digest: string): Promise<string | undefined> {
  const [blob] = await store.sql<{ content: string }>`
    SELECT content FROM blobs WHERE owner IN (${stream}, ${SHARED}) AND digest = ${digest}`;
  return blob?.content;
}

function decodeAt(line: string, seq: Seq): LogEvent {
  let event;
  try {
    event = decode(line);
  } catch (error) {
    throw damaged(seq, 'it cannot be read', error);
  }
  if (event.seq !== seq) throw damaged(seq, 'it is missing');
  return event;
}
