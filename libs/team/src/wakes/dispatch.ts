import { known } from '#lib/rules';
import { bound } from '../chains/ending.js';
import { turnLimitOf } from '../chains/events.js';
import { conversationOf, has } from '../conversations.js';
import { tasksInHand } from '../tasks/tasks.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { goOn, resume } from '../turns/steps.js';

function mayWork(team: Team, member: Member): boolean {
  return !team.paused && !member.paused && member.working < team.settings.limits.conversations;
}

export function canDispatch(team: Team, member: Member): boolean {
  return member.parked.size + member.ready.size > 0 && mayWork(team, member);
}

/** Gives a member as much of its waiting work as it may take: first turns that were begun, then new ones. */
export function dispatch(d: TeamDecision, member: Member): void {
  for (const turn of member.parked) {
    if (!mayWork(d.state, member)) return;
    resume(d, turn);
  }
  for (const thread of member.ready) {
    if (!mayWork(d.state, member)) return;
    startTurn(d, member, thread);
  }
}

/** One turn serves all the wakes of the chain that has waited longest in this thread. */
function startTurn(d: TeamDecision, member: Member, thread: string): void {
  const queue = known(member.queue.get(thread), 'wake');
  const { chain, id: first } = known(queue[0], 'wake');
  const wakes = [...chain.wakes].filter((wake) => wake.member === member && !wake.cooldown);
  const direct = wakes.some((wake) => wake.direct);
  if (!direct && chain.counted >= turnLimitOf(d.state, chain)) return d.because(first, () => bound(d, chain));

  const conversation = conversationOf(thread);
  const started = {
    agent: member.name,
    thread,
    depth: Math.min(...wakes.map((wake) => wake.depth)),
    wakes: wakes.map((wake) => wake.id),
    notes:
      member.notes.size > 0 && has(conversation, 'memory')
        ? [...member.notes.values()].map((note) => note.seq)
        : undefined,
    tasks: has(conversation, 'shared') ? tasksInHand(member) : undefined,
    gives_output: (chain.outputSchema && chain.first === member) || undefined,
  };
  const turn = d.emit('turn.started', started, chain.id, first);
  goOn(d, known(d.state.turns.get(turn), 'turn'), turn);
}
