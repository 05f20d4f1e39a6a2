import type { Point } from '#lib/api';
import { decode, SNAPSHOT_GAP, type Head } from '#lib/log';
import { iso, known, Refusal, type Instant, type LogEvent, type Seq } from '#lib/rules';
import type { Rules, StreamState } from '#lib/rules';
import { apply } from '#lib/runtime';
import type { Member, TeamEvent } from '#lib/team';

/** Stored lines that are shown to lead from one head to the next. */
export interface Page {
  from: Head;
  lines: string[];
  head: Head;
}

/** One stream's log, in a store or in an export. Every audit reads through this. */
export interface Log {
  last(): Promise<Seq>;
  /**
   * From the page that holds the event after `after`. It may stop once it has given `through`, which spares checking
   * the rest of that page. Throws a `damaged` refusal at the first flaw.
   */
  pages(after: Seq, through?: Seq): AsyncGenerator<Page>;
  /** Events by position, in the order asked for. */
  at(seqs: Seq[]): Promise<LogEvent[]>;
  blob(digest: string): Promise<string | undefined>;
  /** A state of that shape from which to fold on, if one is kept. */
  snapshot(shape: number, atMost: Seq): Promise<unknown>;
  /** Where an index, which may trail or be wrong, has the summary and the turns that make up a member's transcript. */
  transcript?(member: Member, thread: string, before: Seq): Promise<Seq[]>;
}

export async function* eventsBetween(log: Log, after: Seq, through: Seq): AsyncGenerator<LogEvent[]> {
  if (after >= through) return;
  for await (const { from, lines, head } of log.pages(after, through)) {
    yield lines.slice(Math.max(0, after - from.seq), through - from.seq).map(decode);
    if (head.seq >= through) return;
  }
}

export async function eventAt(log: Log, seq: Seq): Promise<TeamEvent> {
  const last = await log.last();
  if (seq > last) throw new Refusal('not_found', `There is no event ${seq}. The log ends at event ${last}.`);
  return known((await log.at([seq]))[0], 'event') as TeamEvent;
}

/** The events after `seq` that belong to the same input. */
export async function restOfDecision(log: Log, seq: Seq): Promise<LogEvent[]> {
  const rest: LogEvent[] = [];
  for await (const events of eventsBetween(log, seq, await log.last())) {
    for (const event of events) {
      if (event.input) return rest;
      rest.push(event);
    }
  }
  return rest;
}

/** The state just after event `seq`. One that is `atHand` is used up if it is only a little earlier. */
export async function stateAt<State extends StreamState, Inputs, Events>(
  log: Log,
  rules: Rules<State, Inputs, Events>,
  seq: Seq,
  atHand?: State,
): Promise<State> {
  const isNear = atHand && atHand.seq <= seq && seq - atHand.seq <= SNAPSHOT_GAP;
  const state = isNear
    ? atHand
    : (((await log.snapshot(rules.snapshotVersion, seq)) as State | undefined) ?? rules.initial());
  for await (const events of eventsBetween(log, state.seq, seq)) for (const event of events) apply(rules, state, event);
  return state;
}

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/i;

export function parsePoint(point: Point): { seq: Seq } | { time: Instant } {
  const written = String(point).trim();
  if (/^\d{1,15}$/.test(written)) return { seq: Number(written) };
  const [, day, clock = '00:00', zone = 'Z'] = TIME.exec(written) ?? [];
  const time = Date.parse(`${day}T${clock}${zone}`);
  // JavaScript reads 30 February as a day in March.
  if (day && !Number.isNaN(time) && iso(Date.parse(day)).startsWith(day)) return { time };
  const shown = JSON.stringify(written.slice(0, 60));
  throw new Refusal('invalid', `${shown} is neither an event's number nor a time such as 2027-01-31T09:30:00Z.`);
}

/** The last event at or before the time, or 0. Times never go back within a log. */
export async function lastBy(log: Log, time: Instant): Promise<Seq> {
  let [low, high] = [0, await log.last()];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((await eventAt(log, middle)).time <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The event that a point stands for, and the time at which to judge what had run out by then. */
export async function locate(log: Log, point: Point | undefined): Promise<{ seq: Seq; time: Instant }> {
  const parsed = point === undefined ? { seq: await log.last() } : parsePoint(point);
  if ('time' in parsed) return { seq: await lastBy(log, parsed.time), time: parsed.time };
  return { seq: parsed.seq, time: (await eventAt(log, Math.max(1, parsed.seq))).time };
}
