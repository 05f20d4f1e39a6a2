/** A position in a stream, from 1. Most things take the position of the event that made them as their ID. */
export type Seq = number;

/** Milliseconds since the Unix epoch. */
export type Instant = number;

/** The `Idempotency-Key` of a request, and the digest of its body. */
export interface RequestKey {
  key: string;
  digest: string;
}

/** What an input carries and its consequences do not. */
export interface InputStamp {
  /** The version of the rules that decided it. */
  rules: number;
  request?: RequestKey;
}

export interface LogEvent {
  seq: Seq;
  type: string;
  time: Instant;
  cause: Seq | null;
  /** Whose input led to this: `user:NAME`, `agent:NAME` or `muster`. */
  actor: string;
  chain: Seq | null;
  data: unknown;
  input?: InputStamp;
}

/** The events of a map from type to data, as a union. */
export type EventOf<Events, Type extends keyof Events = keyof Events> = {
  [T in Type]: Omit<LogEvent, 'type' | 'data'> & { type: T; data: Events[T] };
}[Type];

/** Something that happened outside the rules, with every outside fact that they need. */
export type InputOf<Inputs, Type extends keyof Inputs = keyof Inputs> = {
  [T in Type]: { type: T; data: Inputs[T]; actor: string; request?: RequestKey };
}[Type];

/** For each type of event, how it changes the state in place. */
export type Evolvers<State, Events> = {
  [T in keyof Events]: (state: State, data: Events[T], event: Omit<LogEvent, 'type' | 'data'>) => void;
};

/** The actor of inputs that nobody sent: deadlines and restarts. */
export const RUNTIME = 'muster';
