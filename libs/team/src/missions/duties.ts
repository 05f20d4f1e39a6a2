import { excerpt } from '#lib/json';
import type { Seq } from '#lib/rules';
import type { Team } from '../team.js';
import type { Flag, Mission, Seat, Work } from './mission.js';
import * as closing from './prompts/closing.js';
import { planLines, revisionLines, triageLines } from './prompts/planning.js';
import { concernLines, flagLines, reviewLines, taskStep } from './prompts/work.js';
import { findSeat, seatOf } from './seat-events.js';
import { checkerOf } from './seats.js';
import { DRAWN } from './smm.js';
import { LEAD } from './vocabulary.js';

/** How many reviews and how many concerns one wake shows. */
const AT_ONCE = 4;

/** A step that a member owes. Duties are not stored: they follow from how the mission stands. */
export interface Duty {
  /** Another key means another duty, which the member has to be told of. */
  key: string;
  /** The first line names the step, and is all that a reminder repeats. */
  lines(): string[];
  /** The tasks whose part of the SMM it needs. Without this it needs none. */
  about?: Work[];
  message?: Seq;
}

export function reviewKey({ id, queued }: Work): string {
  return `review ${id} ${queued}`;
}

export function taskKey({ id, attempt }: Work): string {
  return `task ${id} ${attempt}`;
}

/** The lead stands in for a holder who has left. */
export function holderOf(m: Mission, { holder }: Flag): Seat {
  const seat = findSeat(m, holder);
  return seat?.status === 'active' ? seat : seatOf(m, LEAD);
}

export function isJudging(m: Mission): boolean {
  return m.phase === 'gate' && (m.kind !== 'code' || m.run.commandsPassed) && (m.terms?.rubric.length ?? 0) > 0;
}

function phaseDuty(team: Team, m: Mission): Omit<Duty, 'key'> | undefined {
  switch (m.phase) {
    case 'triage':
      return { lines: () => triageLines(m) };
    case 'plan':
      return { lines: () => planLines(m) };
    case 'revision':
      return { lines: () => revisionLines(team, m, excerpt(DRAWN.task_map?.(m).text ?? '', 40_000)), about: [] };
    case 'integration':
      return { lines: () => closing.integrationLines(m) };
    case 'debrief':
      return m.run.scorecard && { lines: () => closing.debriefLines(m) };
    default:
      return undefined;
  }
}

function* leadDuties(team: Team, m: Mission): Generator<Duty> {
  for (const message of m.run.said) yield { key: `listen ${message}`, lines: () => [closing.LISTEN], message };
  const own = phaseDuty(team, m);
  if (own) yield { ...own, key: `${m.phase} ${m.entered}` };
  for (const concern of m.run.concerns.slice(0, AT_ONCE))
    yield { key: `replan ${concern.id}`, lines: () => concernLines(concern) };
}

function* checkerDuties(m: Mission): Generator<Duty> {
  if (isJudging(m)) yield { key: `judge ${m.entered}`, lines: () => closing.judgeLines(m), about: [] };
  if (m.phase !== 'work') return;
  let left = AT_ONCE;
  for (const work of m.reviews) {
    if (left-- === 0) return;
    yield { key: reviewKey(work), lines: () => reviewLines(m, work), about: [work] };
  }
}

/** The debrief was the lead's last word, and the helpers of a fanout have no protocol. */
export function owesFarewell({ mode }: Mission, { role, status, hasAgreed }: Seat): boolean {
  return role !== 'lead' && mode !== 'fanout' && status === 'active' && !hasAgreed;
}

export function dutiesOf(team: Team, m: Mission, seat: Seat): Duty[] {
  const { role, work, plain = false } = seat;
  if (seat.status !== 'active') return [];
  if (m.phase === 'shutdown')
    return owesFarewell(m, seat) ? [{ key: 'shutdown', lines: () => [closing.shutdownLine(plain)] }] : [];
  const duties = role === 'lead' ? [...leadDuties(team, m)] : [];
  if (role !== 'contributor' && checkerOf(m) === seat) duties.push(...checkerDuties(m));
  for (const flag of m.openFlags)
    if (holderOf(m, flag) === seat) duties.push({ key: `flag ${flag.id}`, lines: () => flagLines(flag) });
  if (work && work.stage !== 'reserved')
    duties.push({ key: taskKey(work), lines: () => [taskStep(m, seat, work)], about: [work] });
  return duties;
}

/** A tool's result. It ends the turn if the member knows of no other step, which saves a model call. */
export function stepDone(team: Team, m: Mission, seat: Seat, result: string): { result: string; ends_turn?: true } {
  const owesAnswer = [...(team.chains.get(m.run.chain)?.asks ?? [])].some((ask) => {
    const debtor = ask.ack?.owed === 'verification' ? ask.from : ask.to;
    return debtor.name === seat.name && (ask.ack?.shown ?? (ask.shown && !ask.ackOnly));
  });
  const hasMore = owesAnswer || dutiesOf(team, m, seat).some(({ key }) => seat.told.includes(key));
  return hasMore ? { result } : { result, ends_turn: true };
}
