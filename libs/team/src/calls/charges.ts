import { known, type Seq } from '#lib/rules';
import { worstCost } from '../budgets/rates.js';
import type { TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import type { Call } from './events.js';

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

/** A tool that has a price is charged for every attempt that went out, however that ended. */
export function chargeTool(d: TeamDecision, { id: turn, member, chain, step }: Turn, call: Call, cause?: Seq): void {
  if (call.cost === 0) return;
  const { name: tool } = known(step?.calls[step.next], 'tool call');
  const prepaid = call.prepaid || undefined;
  d.emit('tool.charged', { turn, agent: member.name, tool, cost: call.cost, prepaid }, chain.id, cause);
}
