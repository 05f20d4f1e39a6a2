import { excerpt } from '#lib/json';
import { isRestatement, restate } from '../asks/acks.js';
import type { TeamEvent, TeamEvents } from '../events.js';
import { findMember } from '../roster/members.js';
import { USER } from '../roster/names.js';
import type { TeamDecision } from '../team.js';
import { isBehind } from './briefing.js';
import { agree } from './closing.js';
import { record } from './course.js';
import { dutiesOf, taskKey } from './duties.js';
import { halt } from './halting.js';
import { isPresent, isSettled, type Mission, type Seat } from './mission.js';
import { resumeDuties } from './prompting.js';
import { GO_ON, RESTART } from './prompts/closing.js';
import { findSeat } from './seat-events.js';
import { LEAD } from './vocabulary.js';
import { retire, strike } from './work/backup.js';
import { dropTask, mirror, move, reassign, reopen } from './work/moves.js';
import { handIn } from './work/submissions.js';

type Reactions = { [T in keyof TeamEvents]?: (d: TeamDecision, m: Mission, event: TeamEvent<T>) => void };

function presentSeat(m: Mission, name: string): Seat | undefined {
  const seat = findSeat(m, name);
  return seat && isPresent(seat) ? seat : undefined;
}

/** For a member with no team tools, the closing text is the step that it owes. */
function takeClosing(d: TeamDecision, m: Mission, seat: Seat, text: string): void {
  const { work, name: by } = seat;
  const asks = [...(d.state.chains.get(m.run.chain)?.asks ?? [])].filter(
    ({ to, ack }) => to.name === by && ack?.owed === 'restatement' && ack.shown,
  );
  if (asks.length > 0) return asks.forEach((ask) => isRestatement(text) && restate(d, ask, text));
  if (m.phase === 'shutdown') return agree(d, seat, excerpt(text, 1000));
  if (work?.stage !== 'working' || !seat.told.includes(taskKey(work))) return;
  const wasBehind = isBehind(d.state, seat, work);
  const why = work.why ?? 'The SMM changed while you worked. Bring the work in line with it.';
  handIn(d, m, work, {
    by,
    summary: excerpt(text, m.kind === 'code' ? 4000 : 300),
    text: m.kind === 'code' ? undefined : text,
  });
  if (wasBehind) reopen(d, m, work, { why });
}

function takeFailure(d: TeamDecision, m: Mission, seat: Seat, reason: string): void {
  if (seat.role === 'lead') {
    const isLast = seat.reminders >= 2 && dutiesOf(d.state, m, seat).length > 0;
    return isLast ? halt(d, m, 'failed', `The turns of the lead keep failing. ${reason}`) : undefined;
  }
  if (m.phase === 'shutdown' || !strike(d, m, seat, reason)) return;
  const ask = d.state.asks.get(seat.readBack ?? 0);
  if (ask?.ack?.owed === 'restatement') record(d, 'ask.closed', { ask: ask.id, outcome: 'cancelled', reason });
  else if (seat.told.length > 0) resumeDuties(d, m, seat, RESTART);
}

/** What follows from the events of the team's own rules. */
export const REACTIONS: Reactions = {
  'turn.ended'(d, m, { data: { agent, outcome, closing, reason = '' }, chain }) {
    const seat = presentSeat(m, agent);
    if (chain !== m.run.chain || !seat || !findMember(d.state, agent)) return;
    if (outcome === 'failed') takeFailure(d, m, seat, reason);
    if (outcome === 'bounded') return resumeDuties(d, m, seat, GO_ON);
    const heard = seat.told.filter((key) => m.run.said.some((message) => key === `listen ${message}`)).length;
    const isUnread = findMember(d.state, agent)?.waiting;
    if (heard > 0 && !isUnread && outcome !== 'failed') record(d, 'mission.heard', { messages: heard });
    const posted = seat.plain && d.events.find(({ seq }) => seq === closing);
    if (posted && posted.type === 'message.posted') takeClosing(d, m, seat, posted.data.text);
  },
  'task.claimed'(d, m, { data }) {
    const work = m.works.get(data.task);
    if (work?.stage === 'offered') move(d, work, 'working');
  },
  'task.updated'(d, m, { data: { task, status, owner, by } }) {
    const work = m.works.get(task);
    if (by !== USER || !work || isSettled(work)) return;
    const heir = findSeat(m, owner ?? '');
    const canTake = owner === null || (heir?.role === 'contributor' && heir.status !== 'failed');
    if (status === 'cancelled') dropTask(d, work, 'A person');
    else if (canTake && heir !== work.owner && (heir ?? work.owner?.status === 'active'))
      reassign(d, work, heir?.name ?? null);
    else mirror(d, work);
  },
  'ack.verified'(d, m, { data: { ask, to, correction } }) {
    const seat = presentSeat(m, to);
    if (seat?.readBack === ask && correction === undefined)
      record(d, 'mission.seated', { agent: to, status: 'active' });
    if (correction === undefined) return;
    for (const work of [...m.submitted].filter(({ loops }) => loops?.includes(ask)))
      reopen(d, m, work, { why: `You had misunderstood the hand-off: ${correction}` });
  },
  'ack.missed'(d, m, { data: { ask, from, to, owed } }) {
    const seat = presentSeat(m, to);
    if (owed === 'verification' && from === LEAD)
      halt(d, m, 'failed', `The lead did not verify the ACK of ${to}, even when reminded twice.`);
    else if (seat?.readBack === ask) retire(d, m, seat, `${to} did not read its part back, even when asked again.`);
  },
  'approval.decided'(d, m, { data: { decision, reason, by }, cause }) {
    const lapsed = d.events.some(({ type, seq }) => seq === cause && type === 'deadline.passed');
    // With a reason, the lead can make a better plan.
    if (m.phase === 'plan' && decision === 'deny' && (lapsed || (!reason && by.startsWith(USER))))
      halt(d, m, 'stopped', lapsed ? 'Nobody approved the plan in time.' : 'The plan was denied.');
  },
  'transcript.compacted'(d, m, { data: { agent }, chain }) {
    if (chain === m.run.chain && presentSeat(m, agent)) record(d, 'mission.forgot', { agent });
  },
  'chain.ended'(d, m, { chain, data }) {
    if (chain === m.run.chain) halt(d, m, 'stopped', data.reason ?? 'Its chain ended.');
  },
  'team.forked'(d, m) {
    if (m.git) halt(d, m, 'stopped', "A fork does not take the mission's repository along.");
  },
};
