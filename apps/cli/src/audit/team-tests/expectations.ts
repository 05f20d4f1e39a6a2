import { isDeepStrictEqual } from 'node:util';
import type { OutputOf, TimelineEntry } from '#lib/api';
import { excerpt, isJsonObject, type JsonObject } from '#lib/json';
import { fold, type Problem, type TeamEvents } from '#lib/team';
import type { Expectations, ExpectedMessage } from './test-file.js';

/** How things stand after a step. `events` are those of this step alone. */
export interface Outcome {
  chain: OutputOf<'chain.get'> | undefined;
  state: Map<string, unknown>;
  events: TimelineEntry[];
}

function shown(value: unknown): string {
  return value === undefined ? 'nothing' : excerpt(JSON.stringify(value), 300);
}

/** An object fits when it has at least the fields that are wanted. */
function fits(found: unknown, wanted: unknown): boolean {
  if (!isJsonObject(wanted) || !isJsonObject(found)) return isDeepStrictEqual(found, wanted);
  return Object.entries(wanted).every(([key, value]) => fits(found[key], value));
}

function isEvent(event: TimelineEntry, { type, ...data }: JsonObject): boolean {
  return event.type === type && fits(event.data, data);
}

function isMessage(event: TimelineEntry, { from, contains = '' }: ExpectedMessage): boolean {
  const { author, text } = event.data as TeamEvents['message.posted'];
  return event.type === 'message.posted' && fold(from ?? author) === fold(author) && text.includes(contains);
}

/** The first of `wanted` that does not follow the earlier ones, with any events in between. */
function firstMissing<T>(events: TimelineEntry[], wanted: T[], is: (event: TimelineEntry, one: T) => boolean): number {
  let found = 0;
  for (const event of events) if (found < wanted.length && is(event, wanted[found] as T)) found++;
  return found < wanted.length ? found : -1;
}

export function unmet(expect: Expectations, { chain, state, events }: Outcome): Problem[] {
  const problems: Problem[] = [];
  const compare = (path: string[], what: string, wanted: unknown, found: unknown): void => {
    if (wanted !== undefined && !isDeepStrictEqual(found, wanted))
      problems.push({ path, message: `Expected ${what} to be ${shown(wanted)}, and found ${shown(found)}.` });
  };
  compare(['status'], "the chain's status", expect.status, chain?.status);
  compare(['result'], 'the result', expect.result, chain?.result);
  compare(['turns'], 'the number of turns', expect.turns, chain?.usage.turns);
  for (const [key, value] of Object.entries(expect.state ?? {}))
    compare(['state', key], `the state key ${shown(key)}`, value, state.get(key) ?? null);

  const { result_contains: part, messages = [], events: wanted = [], no_events = [] } = expect;
  const result = typeof chain?.result === 'string' ? chain.result : '';
  if (part !== undefined && !result.includes(part)) {
    const message = `Expected the result to contain ${shown(part)}, and found ${shown(chain?.result)}.`;
    problems.push({ path: ['result_contains'], message });
  }
  const missing = (list: 'messages' | 'events', all: unknown[], at: number): void => {
    const order = at > 0 ? ' after the one before it' : '';
    if (at >= 0) problems.push({ path: [list, at], message: `Expected ${shown(all[at])} among the ${list}${order}.` });
  };
  missing('messages', messages, firstMissing(events, messages, isMessage));
  missing('events', wanted, firstMissing(events, wanted, isEvent));
  for (const [at, pattern] of no_events.entries()) {
    const event = events.find((candidate) => isEvent(candidate, pattern));
    if (event)
      problems.push({
        path: ['no_events', at],
        message: `Expected no ${shown(pattern)}, and event ${event.seq} is one.`,
      });
  }
  return problems;
}
