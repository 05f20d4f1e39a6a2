import type { Store } from '#lib/log';
import { FairShare } from '#lib/models';
import { readEntries, type TeamHost } from '#lib/projections';
import type { Seq } from '#lib/rules';
import type { Conversation, Member, TeamEvent, Turn } from '#lib/team';
import type { Tool } from '#lib/tools';
import { frontOf, type Front } from './prompts/front.js';
import { Transcript } from './transcript.js';

/** How much of its transcripts an agent keeps in memory. Any other is rebuilt from the log when it is next needed. */
const KEPT_BYTES = 16 * 1024 * 1024;
/** What a transcript costs beyond its text, so that a great many small ones are bounded too. */
const OVERHEAD = 16 * 1024;
const KNOWN_THREADS = 1000;

/** Thousands of turns can start in one instant, and must leave the store's connections to requests too. */
const rebuilding = new WeakMap<Store, FairShare>();

interface Kept {
  transcript: Transcript;
  /** The entries of ended turns that it does not hold yet. */
  unread: Seq[];
}

function isSameList(a: readonly Tool[], b: readonly Tool[]): boolean {
  return a.length === b.length && a.every((tool, at) => tool === b[at]);
}

/** What one agent keeps between calls, all of it a cache of the log: the front of its prompt and its transcripts. */
export class Desk {
  private readonly fronts: { [C in Conversation]?: { value: Front; revised: Seq; tools: readonly Tool[] } } = {};
  /** Least recently used first. */
  private readonly kept = new Map<string, Kept>();
  private keptBytes = 0;
  /** While `complete`, these are all the threads that the member has had a turn in: any other has no history to look up. */
  private readonly threads = new Set<string>();
  private complete: boolean;

  constructor(
    private readonly host: TeamHost,
    readonly member: Member,
  ) {
    this.complete = member.turnsEnded === 0;
  }

  /** The front as the team now stands, once that is durable. */
  async frontFor(tools: readonly Tool[], conversation: Conversation): Promise<Front> {
    const { state: team, stream } = this.host;
    let front = this.fronts[conversation];
    if (front?.revised !== team.revised || !isSameList(front.tools, tools)) {
      front = { value: frontOf(stream.id, team, this.member, tools, conversation), revised: team.revised, tools };
      this.fronts[conversation] = front;
    }
    await this.host.durable(front.revised);
    return front.value;
  }

  /** The transcript of the turn's thread, up to the call that is to be made. */
  async transcriptFor(turn: Turn, call: Seq): Promise<Transcript> {
    const { thread } = turn.chain;
    const own = turn.entries.filter((seq) => seq < call);
    // It is out of the cache while it is being extended, so a turn that is stopped meanwhile cannot leave it half done.
    const kept = this.takeOut(thread);
    const isNew = this.complete && !this.threads.has(thread);
    this.note(thread);
    const transcript = kept?.transcript ?? new Transcript(this.host.journal);
    if (kept || isNew) await transcript.extend([...(kept?.unread ?? []), ...own]);
    else await this.rebuild(transcript, turn, own);
    if (turn.call?.id === call) this.keep(thread, transcript);
    return transcript;
  }

  /** By the member's next turn, the last events of this one may have to be read back from the store. */
  turnEnded({ data: { thread, entries } }: TeamEvent<'turn.ended'>): void {
    this.note(thread);
    const kept = this.kept.get(thread);
    if (!kept) return;
    const { transcript, unread } = kept;
    const before = transcript.bytes;
    if (unread.length > 0 || !transcript.extendNow(entries)) unread.push(...entries);
    this.keptBytes += transcript.bytes - before;
  }

  private async rebuild(transcript: Transcript, { id, chain }: Turn, own: Seq[]): Promise<void> {
    const { host, member } = this;
    // A team whose read models lag must not wait for them in a place that others need.
    await host.projected();
    const { store } = host.facilities;
    const places = rebuilding.get(store) ?? new FairShare(4);
    rebuilding.set(store, places);
    await places.run(host.stream.id, new AbortController().signal, async () =>
      transcript.extend([...(await readEntries(host, member, chain.thread, id)), ...own]),
    );
  }

  private takeOut(thread: string): Kept | undefined {
    const kept = this.kept.get(thread);
    if (kept) this.keptBytes -= kept.transcript.bytes + OVERHEAD;
    this.kept.delete(thread);
    return kept;
  }

  /** Those that it is working in stay, however large they are. */
  private keep(thread: string, transcript: Transcript): void {
    this.takeOut(thread);
    this.kept.set(thread, { transcript, unread: [] });
    this.keptBytes += transcript.bytes + OVERHEAD;
    while (this.keptBytes > KEPT_BYTES && this.kept.size > Math.max(1, this.member.working))
      this.takeOut(this.kept.keys().next().value as string);
  }

  private note(thread: string): void {
    this.complete &&= this.threads.add(thread).size <= KNOWN_THREADS;
  }
}
