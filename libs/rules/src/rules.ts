import type { EventOf, InputOf, Instant, Seq } from './event.js';
import type { Letter } from './letters.js';

export interface StreamState {
  /** The last event that was applied. */
  seq: Seq;
  time: Instant;
}

/** All that the runtime needs to know about one kind of stream. Every function is pure. */
export interface Rules<State extends StreamState, Inputs, Events> {
  kind: string;
  /** Raised whenever the same input may give other events than before. */
  version: number;
  /** Raised whenever the shape of the state changes, which discards its snapshots. */
  snapshotVersion: number;
  initial(): State;
  evolve(state: State, event: EventOf<Events>): void;
  /** Applies the input in place and returns it with its consequences, or throws a `Refusal` and changes nothing. */
  decide(state: State, input: InputOf<Inputs>, now: Instant): EventOf<Events>[];
  /** The name under which the stream is listed, while it exists. */
  name(state: State): string | null;
  /** The letters to other streams that have not been delivered, oldest first. */
  outbox(state: State): Letter[];
  /** The next deadline, and the input that says that it has passed. */
  deadline(state: State): { at: Instant; input: InputOf<Inputs> } | undefined;
  /** What to tell a stream that was just loaded about the work that its last host left behind. */
  recovery(state: State): InputOf<Inputs> | undefined;
}
