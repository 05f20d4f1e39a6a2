import type { Replay } from '#lib/api';
import { canonicalJson } from '#lib/json';
import { damaged, decode, encode } from '#lib/log';
import { Refusal, type InputOf, type LogEvent, type Rules, type StreamState } from '#lib/rules';
import { apply } from '#lib/runtime';
import { restOfDecision, type Log } from './log.js';
import { narrate } from './timeline.js';

/** Bends a replay, to see where history would have parted. */
export interface WhatIf<State> {
  decide(state: State, input: LogEvent, decide: () => LogEvent[]): LogEvent[];
  /** Leaves out of an event what is bound to differ, and is of no consequence yet. */
  essence(event: LogEvent): LogEvent;
}

/** What earlier rules decided is not compared, so a version that never was would let anything pass. */
function requireEarlier({ seq, input }: LogEvent, version: number): void {
  if (!input || (Number.isInteger(input.rules) && input.rules >= 1 && input.rules < version)) return;
  const message = `Event ${seq} names version ${input.rules} of the rules, and this Muster has version ${version}. Either a later Muster wrote it, or the log was changed.`;
  throw new Refusal('damaged', message, { seq });
}

/** Feeds the recorded inputs to the rules again, and stops at the first event that differs from the log. */
export async function replay<State extends StreamState, Inputs, Events>(
  log: Log,
  rules: Rules<State, Inputs, Events>,
  whatIf?: WhatIf<State>,
): Promise<Replay> {
  const state = rules.initial();
  const counts = { inputs: 0, events: 0, folded: 0 };
  let input: LogEvent | undefined;
  /** What the rules gave for `input`, and how much of that the log has matched. */
  let given: LogEvent[] = [];
  let matched = 0;

  const decide = (event: LogEvent): LogEvent[] => {
    const { type, data, actor, time } = event;
    const again = { type, data, actor, request: event.input?.request } as unknown as InputOf<Inputs>;
    return rules.decide(state, again, time) as LogEvent[];
  };
  // An absent key and an undefined one are stored alike, but can give an object's keys another order.
  const gist = (line: string): string => canonicalJson(whatIf ? whatIf.essence(decode(line)) : decode(line));
  const same = (a: string, b: string): boolean => a === b || gist(a) === gist(b);
  const parted = async (cause: LogEvent, refusal?: string): Promise<Replay> => {
    const recorded = [cause, ...(await restOfDecision(log, cause.seq))];
    const [told, instead] = [await narrate(log, recorded), await narrate(log, given)];
    const parting = {
      seq: cause.seq + matched,
      input: told[0] as (typeof told)[number],
      recorded: told.slice(matched),
      replayed: instead.slice(matched),
      refusal,
    };
    return { ok: false, ...counts, inputs: counts.inputs - 1, parting };
  };

  for await (const { lines } of log.pages(0)) {
    for (const line of lines) {
      if (matched === given.length) {
        const event = decode(line);
        if (!event.input && !input) throw damaged(event.seq, 'no input led to it');
        if (event.input) input = event;
        if (input?.input?.rules !== rules.version) {
          requireEarlier(event, rules.version);
          apply(rules, state, event);
          counts.folded++;
          continue;
        }
        if (!event.input) return parted(input);
        [given, matched] = [[], 0];
        counts.inputs++;
        try {
          given = whatIf ? whatIf.decide(state, event, () => decide(event)) : decide(event);
        } catch (error) {
          return parted(event, (error as Error).message);
        }
      }
      if (!same(encode(given[matched] as LogEvent), line)) return parted(input as LogEvent);
      matched++;
      counts.events++;
    }
  }
  if (input && matched < given.length) return parted(input);
  return { ok: counts.events > 0 || counts.folded === 0, ...counts };
}
