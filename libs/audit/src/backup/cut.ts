import type { StreamCut } from '#lib/api';
import { headOf, origin, unseal, type Commit, type Head } from '#lib/log';
import { Refusal } from '#lib/rules';

/** A row of `commits` as a backup holds it. */
export type CommitRow = Omit<Commit, 'events'> & { stream: string; events: { base64: string } };

/** Follows every log of a backup along its hash chain, up to the instant that the backup is of. */
export class Cut {
  /** What is wrong with the logs that do not get there, by stream. */
  private readonly flaws = new Map<string, string>();
  private readonly logs: Map<string, { end: StreamCut; head: Head }>;

  constructor(streams: StreamCut[]) {
    this.logs = new Map(streams.map((end) => [end.id, { end, head: origin(end.id) }]));
  }

  /** Whether the commit belongs in the backup. Those of one stream must come in order. */
  admits(row: CommitRow): boolean {
    const commit = { ...row, events: Buffer.from(row.events.base64, 'base64') };
    const log = this.logs.get(commit.stream);
    if (!log || commit.first_seq > log.end.seq) return false;
    try {
      if (!this.flaws.has(commit.stream)) unseal(log.head, commit);
    } catch (error) {
      this.flaws.set(commit.stream, (error as Error).message);
    }
    log.head = headOf(commit);
    return true;
  }

  /** The logs that were already damaged in the store. One of them must not keep all the others from being saved. */
  finish(): string[] {
    const damaged: string[] = [];
    for (const { end, head } of this.logs.values()) {
      const name = `${end.kind} ${end.name ?? end.id}`;
      if (head.hash !== end.hash) {
        throw new Refusal('conflict', `The log of ${name} was erased while it was being copied. Back up again.`);
      }
      const flaw = this.flaws.get(end.id);
      if (flaw) damaged.push(`${name}: ${flaw}`);
    }
    return damaged;
  }
}
