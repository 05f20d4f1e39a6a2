import { shortfallOf } from '../budgets/shortfalls.js';
import { findMember, memberOf } from '../roster/members.js';
import type { Team, TeamDecision } from '../team.js';
import { record } from './course.js';
import { halt, isOver } from './halting.js';
import { missionOf, type Mission, type Seat } from './mission.js';
import { awaitsFlag, isInExchange } from './prompting.js';
import { contributors } from './seats.js';
import { LEAD } from './vocabulary.js';
import { takeOver } from './work/backup.js';

export function waitsForPerson(team: Team, m: Mission): boolean {
  const isPaused = team.paused || findMember(team, LEAD)?.paused === true;
  return !isOver(m) && (isPaused || team.gates.size > 0 || m.run.question !== undefined);
}

/** The mission's clock runs unless it waits for a person. Stalls are looked for all through the work. */
export function keepTime(d: TeamDecision, m: Mission): void {
  const { clock } = m.run;
  const runs = !isOver(m) && m.phase !== 'shutdown' && !waitsForPerson(d.state, m);
  const left = clock.left - (d.now - (clock.since ?? d.now));
  const until = runs ? d.now + Math.max(0, left) : undefined;
  // A plan may have changed the limit.
  if (until !== clock.deadline?.at && (left > 0 || !runs || !clock.deadline))
    record(d, 'mission.clocked', { until, waiting: waitsForPerson(d.state, m) || undefined });
  const patrols = m.phase === 'work' && !d.state.paused && m.run.question === undefined;
  if (patrols !== (m.patrol.deadline !== undefined))
    record(d, 'mission.patrolled', { until: patrols ? d.now + m.limits.stall_check : undefined });
}

export function runOutOfTime(d: TeamDecision): void {
  const m = missionOf(d.state);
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
