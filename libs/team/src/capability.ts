import type { Letter, Seq } from '#lib/rules';
import type { Timer } from './deadlines.js';
import type { Errand, ErrandOutcome } from './errands/events.js';
import type { LetterToTeam, TeamEvent, TeamEvents } from './events.js';
import type { TeamDecision } from './team.js';

export type InputRules<Inputs> = { [T in keyof Inputs]: (d: TeamDecision, data: Inputs[T]) => unknown };

/** Rules that stand on the core of chat, turns and chains. The core calls them through this, and imports none. */
export interface Capability<Inputs = object> {
  inputs: InputRules<Inputs>;
  /** Run in the decision that emitted the event, before asks close and chains settle. They must not refuse. */
  reactions?: { [T in keyof TeamEvents]?: (d: TeamDecision, event: TeamEvent<T>) => void };
  /** The events that take a hold off their chain, after which it may settle. */
  releases?: (keyof TeamEvents)[];
  /** By kind. Each must emit an event that clears or moves the timer's deadline. */
  timers?: Record<string, (d: TeamDecision, timer: Timer) => void>;
  /** By kind: what follows from an errand's outcome. */
  errands?: Record<string, (d: TeamDecision, errand: Errand, outcome: ErrandOutcome) => void>;
  /** By type. A refusal sends the letter back. */
  letters?: {
    [T in LetterToTeam['type']]?: (d: TeamDecision, body: Extract<LetterToTeam, { type: T }>, id: Seq) => void;
  };
  /** A letter of this team's was taken, or `refused` for that reason. Every capability hears of every letter. */
  receipt?(d: TeamDecision, letter: Letter<SentLetter>, refused: string | undefined): void;
  /** The team's work has been stopped, and it is about to be deleted. No reaction runs after this. */
  dissolve?(d: TeamDecision): void;
}

type SentLetter = TeamEvents['letter.sent']['body'];
