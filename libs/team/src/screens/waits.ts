import type { Member, Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import type { ScreenEvents, ScreenWait } from './events.js';

export function screenWaitsOf({ screens }: Team, member: Member): ScreenWait[] {
  return [...screens.waits.values()].filter((wait) => wait.member === member);
}

/** Keeps the turn's chain open until the screen is handed back. A request replaces the chain's earlier wait. */
export function awaitScreen(d: TeamDecision, { member, chain, depth }: Turn, request?: string): void {
  const earlier = screenWaitsOf(d.state, member).find((wait) => wait.chain === chain);
  if (earlier && request === undefined) return;
  if (earlier) endWait(d, earlier, 'cancelled');
  const until = d.now + d.state.settings.limits.approval_timeout;
  const started = d.emit('screen_wait.started', { agent: member.name, depth, until, request }, chain.id);
  if (request === undefined) return;
  const text = `${member.name} needs you at its screen: ${request}`;
  d.emit(
    'attention.requested',
    { reason: 'screen', text, thread: chain.thread, agent: member.name },
    chain.id,
    started,
  );
}

/** With an `instruction`, the bot is woken where it left off. */
export function endWait(
  d: TeamDecision,
  { id, member, chain, depth }: ScreenWait,
  outcome: ScreenEvents['screen_wait.ended']['outcome'],
  instruction?: string,
): void {
  const { thread } = chain;
  const ended = d.emit('screen_wait.ended', { agent: member.name, wait: id, outcome }, chain.id, id);
  const isAwaited = [...d.state.screens.waits.values()].some((other) => other.request && other.chain.thread === thread);
  if (d.state.needsYou.get(thread)?.reason === 'screen' && !isAwaited)
    d.emit('attention.cleared', { thread }, chain.id, ended);
  if (!instruction) return;
  // A person's act starts a turn that is free, like their message. A time-out must not, or the chain could go on for ever.
  const free = outcome === 'handed_back' || undefined;
  d.emit('wake.queued', { agent: member.name, reason: 'screen', depth, instruction, free }, chain.id, ended);
}
