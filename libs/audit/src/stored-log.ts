import { setImmediate as breathe } from 'node:timers/promises';
import { damaged, headOf, loadSnapshot, origin, readBlob, readCommits, readEventsAt, unseal } from '#lib/log';
import type { Head, Store } from '#lib/log';
import { findTranscript } from '#lib/projections';
import type { LogEvent, Seq } from '#lib/rules';
import type { Member } from '#lib/team';
import type { Log, Page } from './log.js';

/** A stream's log as it stood in the store when this was opened. It loads no host, so it reads a damaged one too. */
export class StoredLog implements Log {
  private constructor(
    readonly store: Store,
    readonly stream: string,
    private readonly end: Seq,
  ) {}

  static async open(store: Store, stream: string): Promise<StoredLog> {
    // Read models are never ahead of the log, so their checkpoint tells of an end that was cut off.
    const [row] = await store.sql<{ projected: Seq; last: Seq | null }>`
      SELECT projected, (SELECT last_seq FROM commits WHERE stream = ${stream} ORDER BY first_seq DESC LIMIT 1) AS last
      FROM streams WHERE id = ${stream}`;
    return new StoredLog(store, stream, Math.max(row?.projected ?? 0, row?.last ?? 0));
  }

  last(): Promise<Seq> {
    return Promise.resolve(this.end);
  }

  async *pages(after: Seq, through = Infinity): AsyncGenerator<Page> {
    const end = Math.min(through, this.end);
    let head = await this.headBefore(after);
    for await (const commits of readCommits(this.store, this.stream, head.seq)) {
      const from = head;
      const lines: string[] = [];
      for (const commit of commits) {
        if (head.seq >= end) break;
        for (const line of unseal(head, commit)) lines.push(line);
        head = headOf(commit);
      }
      yield { from, lines, head };
      if (head.seq >= end) return;
      // SQLite answers without ever leaving the current tick, which would starve every other request.
      await breathe();
    }
    if (head.seq < end) throw damaged(head.seq + 1, 'it is missing');
  }

  async at(seqs: Seq[]): Promise<LogEvent[]> {
    const found = await readEventsAt(this.store, this.stream, seqs);
    return seqs.map((seq) => {
      const event = found.get(seq);
      if (!event) throw damaged(seq, 'it is missing');
      return event;
    });
  }

  blob(digest: string): Promise<string | undefined> {
    return readBlob(this.store, this.stream, digest);
  }

  async snapshot(shape: number, atMost: Seq): Promise<unknown> {
    return (await loadSnapshot(this.store, this.stream, shape, atMost))?.state;
  }

  transcript(member: Member, thread: string, before: Seq): Promise<Seq[]> {
    return findTranscript(this.store, this.stream, member, thread, before);
  }

  private async headBefore(after: Seq): Promise<Head> {
    const heads = await this.store.sql<Head>`
      SELECT last_seq AS seq, hash FROM commits WHERE stream = ${this.stream} AND first_seq <= ${after}
      ORDER BY first_seq DESC LIMIT 2`;
    return heads.find(({ seq }) => seq <= after) ?? origin(this.stream);
  }
}
