import type { Json } from '#lib/json';
import { shortfallOf } from '../budgets/shortfalls.js';
import { postNotice } from '../chat/notices.js';
import { isMember } from '../roster/members.js';
import type { Team, TeamDecision } from '../team.js';
import { endTurn } from '../turns/ending.js';
import type { Turn } from '../turns/events.js';
import { turnLimitOf, type Chain, type ChainEnding } from './events.js';

/** Ends a chain of which nothing is running, queued, deferred or awaited. */
export function settle(d: TeamDecision, chain: Chain): void {
  if (chain.turns.size + chain.wakes.size + chain.asks.size + chain.holds.size > 0) return;
  const { first, firstEnding } = chain;
  if (firstEnding && firstEnding.outcome !== 'answered' && firstEnding.outcome !== 'silent') {
    return end(d, chain, firstEnding.outcome, firstEnding.reason);
  }
  if (!chain.outputSchema || chain.output) return end(d, chain, 'settled');
  if (first && !chain.askedForOutput && isMember(d.state, first)) {
    d.emit('wake.queued', { agent: first.name, reason: 'output_due', depth: 1 }, chain.id);
  } else {
    end(d, chain, 'failed', 'The team gave no JSON that matches output_schema.');
  }
}

/** Ends a chain that has used up its turns, and tells a person. */
export function bound(d: TeamDecision, chain: Chain): void {
  const reason = `This chain reached its limit of ${turnLimitOf(d.state, chain)} turns.`;
  cancelChain(d, chain, 'bounded', reason);
  d.emit('attention.requested', { reason: 'bounded', text: reason, thread: chain.thread }, chain.id);
}

/** Cancels, and lists, all that the chain has open. */
export function cancelChain(d: TeamDecision, chain: Chain, status: 'bounded' | 'stopped', reason: string): void {
  const result = resultOf(chain);
  const cancelled = [
    ...[...chain.turns].map((turn) => `the turn of ${turn.member.name}`),
    ...[...chain.wakes].map((wake) => `a wake of ${wake.member.name}`),
    ...[...chain.asks].map((ask) => `the ask from ${ask.from.name} to ${ask.to.name}`),
    ...[...chain.holds.values()].map((hold) => hold.what),
  ];
  for (const turn of [...chain.turns]) endTurn(d, turn, 'stopped', { reason });
  for (const { id, member } of [...chain.wakes]) {
    d.emit('wakes.cancelled', { agent: member.name, wakes: [id], reason }, chain.id);
  }
  postNotice(d, chain, `${reason} Cancelled: ${counted(cancelled).join('; ') || 'nothing'}.`);
  d.emit('chain.ended', { status, result, reason, cancelled, usage: { ...chain.usage } }, chain.id);
}

/** Two agents that kept asking each other leave the same ask open many times. */
function counted(items: string[]): string[] {
  const times = new Map<string, number>();
  for (const item of items) times.set(item, (times.get(item) ?? 0) + 1);
  return [...times].map(([item, n]) => (n > 1 ? `${item} (${n} times)` : item));
}

function end(d: TeamDecision, chain: Chain, status: ChainEnding, reason?: string): void {
  d.emit('chain.ended', { status, result: resultOf(chain), reason, usage: { ...chain.usage } }, chain.id);
}

function resultOf(chain: Chain): Json {
  if (chain.outputSchema) return chain.output?.value ?? null;
  const { conclusion, last } = chain;
  // A program that sends the result on must not send a customer their own words.
  if (last?.opens) return null;
  // One that went on to answer a colleague's question may be the result, or a mere "yes" on the way to it.
  const wasAnAside = conclusion?.woke.length && conclusion.text.length < (last?.text.length ?? 0);
  return (wasAnAside ? last : (conclusion ?? last))?.text ?? null;
}

/** `waiting` means that nothing in the chain can move until a person acts. */
export function chainStatus(team: Team, chain: Chain): 'running' | 'waiting' {
  const paused = (member: { paused: boolean }): boolean => team.paused || member.paused;
  const stuck = (turn: Turn | undefined): boolean =>
    turn?.hold === 'gate' || (turn?.hold === 'budget' && shortfallOf(team, turn) !== undefined);
  for (const turn of chain.turns) {
    if (!stuck(turn) && !(turn.hold === 'parked' && paused(turn.member))) return 'running';
  }
  for (const { member } of chain.wakes) {
    if (!paused(member) && !stuck(member.turns.get(chain.thread))) return 'running';
  }
  return [...chain.holds.values()].every((hold) => hold.forPerson) ? 'waiting' : 'running';
}
