import type { InputOf, OperationName, OutputOf } from '../../../../dist/libs/api/src/index.js';
import type { Caller } from '../../muster/relay.js';
import type { Account } from './account.js';

export interface Names {
  /** A name that no other round has. */
  fresh: string;
  /** A member of the wide team, one of its threads, and one of the other teams. */
  agent: string;
  thread: string;
  other: string;
}

/** What a case has for one pass over one account, through one transport. */
export interface Round extends Names {
  account: Account;
  /** Runs an operation and times it. A `variant` is reported apart from the operation's other uses. */
  time: <Name extends OperationName>(name: Name, input: InputOf<Name>, variant?: string) => Promise<OutputOf<Name>>;
  /** Runs an operation that only prepares, tidies up or waits. */
  call: Caller['call'];
  /** A whole number below `limit`, drawn from the seed. */
  pick: (limit: number) => number;
  /** Where the stand-in takes webhooks. */
  receiver: string;
}

/** Leaves the account about as it found it. */
export type Case = (round: Round) => Promise<void>;

export function present<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new Error(`There was no ${what}.`);
  return value;
}
