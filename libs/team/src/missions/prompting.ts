import { debtorOf } from '../asks/events.js';
import { memberOf } from '../roster/members.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { brief } from './briefing.js';
import { record } from './course.js';
import { dutiesOf, taskKey, type Duty } from './duties.js';
import { halt } from './halting.js';
import type { Mission, Seat } from './mission.js';
import { REMINDER } from './prompts/closing.js';
import { checkerOf, place, wake } from './seats.js';
import { retire } from './work/backup.js';

const REMINDERS = 2;

/** It waits for a colleague's answer, or the rules of ACKs are chasing it already. */
export function isInExchange(team: Team, m: Mission, member: Member): boolean {
  for (const ask of team.chains.get(m.run.chain)?.asks ?? [])
    if ((ask.from === member && !ask.ackOnly) || (ask.ack && debtorOf(ask, ask.ack) === member)) return true;
  return false;
}

export function awaitsFlag({ openFlags }: Mission, seat: Seat): boolean {
  for (const { by } of openFlags) if (by === seat.name) return true;
  return false;
}

/** Tells a member of its new duties, or reminds it of old ones. One in a turn is left alone until that ends. */
export function prompt(d: TeamDecision, m: Mission, seat: Seat): void {
  const member = memberOf(d.state, seat.name);
  if (member.turns.size > 0) return;
  const duties = dutiesOf(d.state, m, seat);
  const fresh = duties.filter(({ key }) => !seat.told.includes(key));
  if (fresh.length > 0 || duties.length !== seat.told.length)
    record(d, 'mission.owed', { agent: seat.name, duties: duties.map(({ key }) => key) });
  if (fresh.length > 0) tell(d, m, seat, fresh, duties);
  else if (duties.length > 0 && member.waiting === 0 && !isInExchange(d.state, m, member)) remind(d, m, seat, duties);
}

function steps(duties: Duty[]): string[] {
  return duties.flatMap((duty) => duty.lines().slice(0, 1));
}

function tell(d: TeamDecision, m: Mission, seat: Seat, fresh: Duty[], all: Duty[]): void {
  if (seat.role === 'lead' || checkerOf(m) === seat) place(d, seat, m.git?.merged);
  const about = fresh.some((duty) => duty.about) ? fresh.flatMap((duty) => duty.about ?? []) : undefined;
  const older = steps(all.filter((duty) => !fresh.includes(duty)));
  const lines = [...brief(d, m, seat, about), ...fresh.flatMap((duty) => duty.lines()), ...older];
  const messages = fresh.flatMap((duty) => duty.message ?? []);
  wake(d, seat, lines, messages);
}

function remind(d: TeamDecision, m: Mission, seat: Seat, duties: Duty[]): void {
  const { work } = seat;
  if (work && duties.length === 1 && duties[0]?.key === taskKey(work)) {
    // A claimed task is nudged once. After that the checks for stalls decide.
    if (awaitsFlag(m, seat) || (work.stage === 'working' && seat.reminders > 0)) return;
  }
  if (m.phase === 'shutdown' && seat.reminders > 0) return;
  if (seat.reminders < REMINDERS) {
    record(d, 'mission.reminded', { agent: seat.name });
    return void wake(d, seat, [REMINDER, ...steps(duties)]);
  }
  const owed = [...new Set(duties.map(({ key }) => key.split(' ')[0]))].join(', ');
  const reason = `${seat.name} did not take its step (${owed}), even when reminded twice.`;
  if (seat.role === 'lead') halt(d, m, 'failed', reason);
  else retire(d, m, seat, reason);
}

/** Wakes a member to go on with what it owes, which is no reminder. */
export function resumeDuties(d: TeamDecision, m: Mission, seat: Seat, why: string): void {
  wake(d, seat, [why, ...steps(dutiesOf(d.state, m, seat).filter(({ key }) => seat.told.includes(key)))]);
}
