import { teamRules } from '../decide.js';
import type { TeamEvent, TeamEvents, TeamInput } from '../events.js';
import type { Team } from '../team.js';

/** Something that happens to a team. */
export type Happening = (story: Story) => void;

export const NOON = Date.UTC(2027, 0, 4, 12);

/** A team under the real rules, with a clock that moves only when the story says so. */
export class Story {
  readonly log: TeamEvent[] = [];
  now = NOON;
  /** Whether its agents find that the account has a balance. */
  prepaid = false;

  constructor(public team: Team = teamRules.initial()) {}

  decide(input: TeamInput): TeamEvent[] {
    const events = teamRules.decide(this.team, input, this.now);
    this.log.push(...events);
    return events;
  }

  when(...happenings: Happening[]): Recorded {
    const from = this.log.length;
    for (const happen of happenings) happen(this);
    return new Recorded(this.log.slice(from));
  }

  get all(): Recorded {
    return new Recorded(this.log);
  }
}

/** Events, and the usual questions about them. */
export class Recorded {
  constructor(readonly events: TeamEvent[]) {}

  of<Type extends keyof TeamEvents>(type: Type): TeamEvents[Type][] {
    return this.events.filter((event) => event.type === type).map((event) => event.data as TeamEvents[Type]);
  }

  /** Who began a turn. */
  get woken(): string[] {
    return this.of('turn.started').map(({ agent }) => agent);
  }

  get mentions(): string[] {
    return this.of('mention.recorded').map(({ to, outcome }) => `${to}: ${outcome}`);
  }

  /** The wakes that are not mentions. */
  get wakes(): string[] {
    return this.of('wake.queued').map(({ agent, reason }) => `${agent}: ${reason}`);
  }

  get posts(): string[] {
    return this.of('message.posted').map(({ text }) => text);
  }

  /** What the model is told of its tool calls. */
  get results(): string[] {
    return this.of('tool.finished').map(({ status, result }) => (result ? `${status}: ${result}` : status));
  }

  get ending(): TeamEvents['chain.ended'] | undefined {
    return this.of('chain.ended').at(-1);
  }
}

export function given(...happenings: Happening[]): Story {
  const story = new Story();
  story.when(...happenings);
  return story;
}
