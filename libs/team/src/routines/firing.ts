import { excerpt } from '#lib/json';
import { known, Refusal, type Instant } from '#lib/rules';
import type { ChainEvents } from '../chains/events.js';
import { startChain } from '../chains/starting.js';
import { isQueueFull } from '../chat/outcomes.js';
import { threadFor } from '../conversations.js';
import type { Team, TeamDecision } from '../team.js';
import { about, type Routine, type RoutineRun } from './events.js';
import { routinesOfMember } from './routines.js';
import { scheduleOf } from './schedules.js';

const MOST_FAILURES = 5;

function obstacle(team: Team, { run, member }: Routine): string | undefined {
  if (run) return 'Its last run has not ended.';
  return isQueueFull(team, member) ? `Too much is already queued for ${member.name}.` : undefined;
}

/** The next firing is counted from now, so however many slots were missed, this one stands for them all. */
export function fire(d: TeamDecision, routine: Routine): void {
  const { at: due, id } = known(routine.deadline, 'deadline');
  d.accept(null, id);
  const next = scheduleOf(routine).next(due, d.now);
  const reason = obstacle(d.state, routine);
  if (reason) d.emit('routine.skipped', { ...about(routine), reason, next });
  else start(d, routine, { due, next });
}

export function runNow(d: TeamDecision, routine: Routine): void {
  const reason = obstacle(d.state, routine);
  if (reason) throw new Refusal('conflict', `${JSON.stringify(routine.name)} cannot run now. ${reason}`);
  start(d, routine, { next: routine.next });
}

/** It runs in the Bot Chat, so that the bot knows what it reported when a person asks back. */
function start(d: TeamDecision, routine: Routine, slot: { due?: Instant; next: Instant | null }): void {
  const { member, name, prompt: text, time_zone } = routine;
  const { id: chain } = startChain(d, { thread: threadFor('bot', member.key) });
  const fired = d.emit('routine.fired', { ...about(routine), ...slot }, chain, chain);
  const instruction = `Your routine is due: ${JSON.stringify({ name, time_zone, prompt: text })}. Do what its prompt says. Your closing text is the result that your people read. If there is nothing to report, close with [SILENT].`;
  d.emit(
    'wake.queued',
    { agent: member.name, reason: 'routine', depth: 1, text, instruction, free: true },
    chain,
    fired,
  );
}

export function finish(
  d: TeamDecision,
  { routine, chain, started, manual }: RoutineRun,
  ended: ChainEvents['chain.ended'],
): void {
  const { reason } = ended;
  const result = ended.status === 'settled' ? chain.conclusion?.text : undefined;
  const status = ended.status !== 'settled' ? ended.status : result === undefined ? 'silent' : 'answered';
  const failures = ended.status === 'settled' ? 0 : routine.failures + (status === 'stopped' ? 0 : 1);
  const outcome = { status, started, manual, result, reason, failures: failures || undefined } as const;
  const finished = d.emit('routine.finished', { ...about(routine), ...outcome }, chain.id);
  if (routine.failures < MOST_FAILURES || routine.paused || !d.state.routines.all.has(routine.id)) return;

  const why = `It failed ${MOST_FAILURES} times in a row. ${excerpt(reason ?? '', 300)}`;
  const paused = d.emit('routine.paused', { ...about(routine), reason: why }, chain.id, finished);
  const text = `The routine ${JSON.stringify(routine.name)} of ${routine.member.name} was paused. ${why}`;
  d.emit('attention.requested', { reason: 'routine', text, thread: chain.thread }, chain.id, paused);
}

/** Resuming or deleting a routine answers the call for a person that its failures made, unless another's made it too. */
export function clearMark(d: TeamDecision, { member }: Routine): void {
  const thread = threadFor('bot', member.key);
  if (routinesOfMember(d.state, member).some(({ paused, failures }) => paused && failures >= MOST_FAILURES)) return;
  if (d.state.needsYou.get(thread)?.reason === 'routine') d.emit('attention.cleared', { thread });
}
