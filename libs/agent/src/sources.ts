import { known, type Seq } from '#lib/rules';
import type { TeamEvent, TeamEvents } from '#lib/team';

/** Fetches durable events by position, in the order asked for. */
export type ReadEvents = (seqs: Seq[]) => Promise<TeamEvent[]>;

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

  static async of(entries: Seq[], read: ReadEvents): Promise<Sources> {
    const sources = new Sources();
    for (let wanted = entries; wanted.length > 0;) {
      const referred = new Set<Seq>();
      for (const event of await read(wanted)) {
        sources.events.set(event.seq, event);
        for (const seq of referencesOf(event)) referred.add(seq);
      }
      wanted = [...referred].filter((seq) => !sources.events.has(seq));
    }
    return sources;
  }

  at<Type extends keyof TeamEvents = keyof TeamEvents>(seq: Seq | null): TeamEvent<Type> {
    return known(this.events.get(seq ?? 0), 'event') as TeamEvent<Type>;
  }
}
