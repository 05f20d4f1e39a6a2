import { shortfallOf } from '../budgets/shortfalls.js';
import { findMember, memberOf } from '../roster/members.js';
import type { Team, TeamDecision } from '../team.js';
import { record } from './course.js';
import { halt, isOver } from './halting.js';
import { missionOf, timeLeft, type Mission, type Seat } from './mission.js';
import { awaitsFlag, isInExchange } from './prompting.js';
import { contributors } from './seats.js';
import { LEAD } from './vocabulary.js';
import { takeOver } from './work/backup.js';

/** The clock is wound for this long at a time, which is all that a mission loses while its server is down or asleep. */
const WINDING = 5 * 60_000;

export function waitsForPerson(team: Team, m: Mission): boolean {
  const isPaused = team.paused || findMember(team, LEAD)?.paused === true;
  return !isOver(m) && (isPaused || team.gates.size > 0 || m.run.question !== undefined);
}

function wind(d: TeamDecision, m: Mission): void {
  record(d, 'mission.clocked', { until: d.now + Math.min(WINDING, timeLeft(m.run, d.now)) });
}

/** The mission's clock runs unless it waits for a person. Stalls are looked for all through the work. */
export function keepTime(d: TeamDecision, m: Mission): void {
  const { deadline } = m.run.clock;
  const waiting = waitsForPerson(d.state, m) || undefined;
  if (isOver(m) || m.phase === 'shutdown' || waiting) {
    if (deadline) record(d, 'mission.clocked', { waiting });
    // A plan may have lowered the limit.
  } else if (!deadline || deadline.at > d.now + timeLeft(m.run, d.now)) wind(d, m);
  const patrols = m.phase === 'work' && !d.state.paused && m.run.question === undefined;
  if (patrols !== (m.patrol.deadline !== undefined))
    record(d, 'mission.patrolled', { until: patrols ? d.now + m.limits.stall_check : undefined });
}

export function runDown(d: TeamDecision): void {
  const m = missionOf(d.state);
  if (timeLeft(m.run, d.now) > 0) return wind(d, m);
  record(d, 'mission.clocked', {});
  halt(d, m, 'partial', `It reached its time limit of ${Math.round(m.limits.time / 600) / 100} minutes.`);
}

/** Ends the mission before a turn starts that it has no room for. */
export function keepTurnLimit(d: TeamDecision, m: Mission): void {
  const chain = d.state.chains.get(m.run.chain);
  if (!chain || chain.wakes.size === 0 || chain.usage.turns + chain.wakes.size <= m.limits.turns) return;
  const next = new Set([...chain.wakes].map(({ member }) => member).filter(({ turns }) => !turns.has(chain.thread)));
  if (chain.usage.turns + next.size > m.limits.turns)
    halt(d, m, 'partial', `It reached its limit of ${m.limits.turns} turns.`);
}

/** Any other team would wait for a person to raise its budget. */
export function keepSpendingLimit(d: TeamDecision, m: Mission): void {
  const turn = d.state.budget.waiting.find(({ chain }) => chain.id === m.run.chain);
  const shortfall = turn && shortfallOf(d.state, turn);
  // A mission has no team file in which to raise it.
  if (shortfall) halt(d, m, 'partial', `It reached a limit on spending. ${shortfall.replace(/ Raise .*/, '')}`);
}

function isQuiet(team: Team, m: Mission, seat: Seat): boolean {
  const member = memberOf(team, seat.name);
  const isOccupied = [...member.turns.values()].some(
    ({ call, hold }) => call ?? (hold === 'gate' || hold === 'budget'),
  );
  return !isOccupied && member.turnsEnded <= seat.mark && !awaitsFlag(m, seat) && !isInExchange(team, m, member);
}

/** A stall is a claimed task with no progress at two checks running. */
export function patrol(d: TeamDecision): void {
  const m = missionOf(d.state);
  record(d, 'mission.patrolled', { until: d.now + m.limits.stall_check });
  for (const seat of contributors(m)) {
    const { work } = seat;
    if (work?.stage !== 'working') continue;
    record(d, 'mission.watched', { agent: seat.name, quiet: isQuiet(d.state, m, seat) });
    if (seat.quiet >= 2) takeOver(d, m, seat, work);
  }
}
