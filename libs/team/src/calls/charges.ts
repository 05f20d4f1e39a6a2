import { known, type Seq } from '#lib/rules';
import { worstCost } from '../budgets/rates.js';
import type { TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import type { Call, SearchBill } from './events.js';

/** Charges a model call that gave no answer with the tokens that it may have spent. */
export function assumeUsage(
  d: TeamDecision,
  { id: turn, member, chain }: Turn,
  call: Call,
  { model, tokens }: { model: string | undefined; tokens: number },
  cause?: Seq,
): void {
  const cost = call.rate && worstCost(call.rate, tokens);
  const prepaid = call.prepaid || undefined;
  d.emit('usage.assumed', { turn, agent: member.name, model, tokens, cost, prepaid }, chain.id, cause);
}

/**
 * A tool that has a price is charged for every attempt that went out, however that ended. A provider's search is also
 * charged its tokens: those on the bill, or else all that were reserved.
 */
export function chargeTool(d: TeamDecision, turn: Turn, call: Call, bill?: SearchBill, cause?: Seq): void {
  const { id, member, chain, step } = turn;
  const { name: tool, outside } = known(step?.calls[step.next], 'tool call');
  if (outside?.search && !bill) assumeUsage(d, turn, call, outside.search, cause);
  const cost = (outside?.price ?? 0) + (bill?.cost ?? 0);
  if (cost === 0 && !bill) return;
  const unpriced = (bill && bill.cost === undefined) || undefined;
  const prepaid = call.prepaid || undefined;
  d.emit(
    'tool.charged',
    { turn: id, agent: member.name, tool, cost, usage: bill?.usage, unpriced, prepaid },
    chain.id,
    cause,
  );
}
