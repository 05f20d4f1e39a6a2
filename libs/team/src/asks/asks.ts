import type { Chain } from '../chains/events.js';
import type { Member, TeamDecision } from '../team.js';
import type { Ask } from './events.js';

export function asksTo(chain: Chain, member: Member): Ask[] {
  return [...chain.asks].filter((ask) => ask.to === member && !ask.ackOnly);
}

export function isInTurn(member: Member, chain: Chain): boolean {
  return member.turns.get(chain.thread)?.chain === chain;
}

/** Closes every ask whose recipient is done. Newest first, since an ask waits only for later ones. */
export function closeAsks(d: TeamDecision, chain: Chain): void {
  for (const ask of [...chain.asks].reverse()) if (isDone(ask)) close(d, ask, ask.failure);
}

function isDone({ id, chain, to, ack, ackOnly }: Ask): boolean {
  if (ackOnly) return !ack;
  if (isInTurn(to, chain)) return false;
  for (const wake of chain.wakes) if (wake.member === to) return false;
  for (const [since, hold] of chain.holds) if (hold.member === to && since > id) return false;
  for (const other of chain.asks) {
    if (other.ackOnly) continue;
    if (other.from === to && other.id > id) return false;
    if (other.to === to && other.ack?.owed === 'verification') return false;
  }
  return true;
}

/** Wakes the asker with whatever of the answer has not reached it yet. */
function close(d: TeamDecision, ask: Ask, failure: string | undefined): void {
  const { from, to, chain, required, lastPost } = ask;
  const answers = ask.answers.length === 0 && required && lastPost ? [lastPost] : ask.answers;
  const unheard = answers.filter((post) => !post.woke.includes(from.id));
  const cause = failure ?? (required && answers.length === 0 ? `${to.name} ended without an answer.` : undefined);
  const outcome = cause ? 'failed' : answers.length > 0 ? 'answered' : 'quiet';
  const closed = d.emit('ask.closed', { ask: ask.id, outcome }, chain.id);
  if (!cause && unheard.length === 0) return;
  const missed = unheard.flatMap((post) => post.missed);
  const wake = {
    agent: from.name,
    reason: cause ? 'failed' : 'answer',
    depth: ask.depth,
    from: to.name,
    about: ask.message,
    messages: unheard.map((post) => post.id),
    missed: missed.length > 0 ? missed : undefined,
    text: cause,
  } as const;
  d.emit('wake.queued', wake, chain.id, closed);
}

/** For a member that was stopped: asks to it fail, and its own will not wake it again. */
export function dropAsks(d: TeamDecision, chain: Chain, member: Member, reason: string): void {
  for (const ask of [...chain.asks]) {
    if (ask.from === member) d.emit('ask.closed', { ask: ask.id, outcome: 'cancelled', reason }, chain.id);
    if (ask.to === member) close(d, ask, ask.ackOnly ? undefined : reason);
  }
}
