import { known, type Seq } from '#lib/rules';
import type { TeamEvent, TeamEvents } from '#lib/team';

/** Where a team's durable events are found by position. */
export interface EventSource {
  at(seqs: Seq[]): Promise<TeamEvent[]>;
  /** One that is at hand without a read. */
  peek?(seq: Seq): TeamEvent | undefined;
}

/** The other events that it takes to put this one into a transcript. */
function referencesOf(event: TeamEvent): Seq[] {
  switch (event.type) {
    case 'turn.started':
      return [
        ...event.data.wakes,
        ...(event.data.notes ?? []),
        ...(event.data.gives_output ? [known(event.chain, 'chain')] : []),
      ];
    case 'mention.recorded':
      return [event.data.message];
    case 'wake.queued':
      return event.data.messages ?? [];
    case 'tool.finished':
      return event.data.result === undefined ? [known(event.cause, 'result')] : [];
    case 'transcript.compacted':
      return [known(event.cause, 'summary'), event.data.turn, ...event.data.notes];
    default:
      return [];
  }
}

/** A transcript's entries with all that they refer to. However long it is, that takes at most four reads. */
export class Sources {
  private readonly events = new Map<Seq, TeamEvent>();
  private readonly missing: Seq[] = [];

  /** It begins with those that are at hand. */
  constructor(
    readonly entries: Seq[],
    private readonly log: EventSource,
  ) {
    for (const seq of entries) this.want(seq);
  }

  get isComplete(): boolean {
    return this.missing.length === 0;
  }

  async complete(): Promise<void> {
    while (!this.isComplete)
      for (const event of await this.log.at([...new Set(this.missing.splice(0))])) this.add(event);
  }

  at<Type extends keyof TeamEvents = keyof TeamEvents>(seq: Seq | null): TeamEvent<Type> {
    return known(this.events.get(seq ?? 0), 'event') as TeamEvent<Type>;
  }

  private want(seq: Seq): void {
    if (this.events.has(seq)) return;
    const event = this.log.peek?.(seq);
    if (event) this.add(event);
    else this.missing.push(seq);
  }

  private add(event: TeamEvent): void {
    this.events.set(event.seq, event);
    for (const seq of referencesOf(event)) this.want(seq);
  }
}
