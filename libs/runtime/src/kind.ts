import type { Logger } from 'pino';
import type { GroupCommit, Store, StreamRef } from '#lib/log';
import type { EventOf, LogEvent, Rules, StreamState } from '#lib/rules';
import type { Clock } from './clock.js';
import type { Deliver } from './courier.js';
import type { Host } from './host.js';
import type { Ownership } from './ownership.js';
import type { Projector } from './projector.js';
import type { ReadModels } from './rows.js';

/** What acts on a stream's events once they are durable, and hands the results back as inputs. */
export interface Worker<Event> {
  committed(events: Event[]): void;
  readonly busy: boolean;
  /** Starts nothing new, and resolves when the results of what is under way have been handed back. */
  pause(): Promise<void>;
  /** Undoes one pause. */
  resume(): void;
  /** The host is about to be unloaded: this is the last moment to tell the log anything. */
  leave(): void;
  abort(): void;
}

/** All that the runtime needs to host one kind of stream. */
export interface StreamKind<State extends StreamState, Inputs, Events> {
  rules: Rules<State, Inputs, Events>;
  readModels: ReadModels<EventOf<Events>>;
  /** Left out for a stream that makes no calls. */
  worker?(host: Host<State, Inputs, Events>): Worker<EventOf<Events>>;
}

/** What a node gives each of its hosts. */
export interface Facilities {
  store: Store;
  commits: GroupCommit;
  projector: Projector;
  ownership: Ownership;
  clock: Clock;
  logger: Logger;
  deliver: Deliver;
  /** Hears of every event once it is durable. */
  publish(stream: StreamRef, events: LogEvent[]): void;
  /** The host can no longer be trusted to match the log. `settled` resolves when its last append has ended. */
  dropped(stream: StreamRef, settled: Promise<void>): void;
}

const nothing = (): void => undefined;
export const NO_WORKER: Worker<unknown> = {
  busy: false,
  committed: nothing,
  pause: () => Promise.resolve(),
  resume: nothing,
  leave: nothing,
  abort: nothing,
};
