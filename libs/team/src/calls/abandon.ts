import { known, type Seq } from '#lib/rules';
import type { TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { assumeUsage, chargeTool } from './charges.js';
import type { Call, CallEvents } from './events.js';

/** Gives up on the turn's call. One that may have been made is charged all that was reserved for it. */
export function abandonCall(d: TeamDecision, turn: Turn, reason: CallEvents['call.abandoned']['reason']): Seq {
  const call = known(turn.call, 'call');
  const { id, kind, reserved: tokens, model, unmade } = call;
  const abandoned = d.emit('call.abandoned', { turn: turn.id, call: id, kind, reason }, turn.chain.id);
  if (isToolOut(call)) chargeTool(d, turn, call, undefined, abandoned);
  else if (tokens > 0 && !unmade) assumeUsage(d, turn, call, { model, tokens }, abandoned);
  return abandoned;
}

function isToolOut({ kind, unmade, lease }: Call): boolean {
  return !unmade && (kind === 'tool' || (kind === 'service' && lease !== undefined));
}

/** Whether the turn has a tool call out that may take effect and is not safe to repeat. */
export function mayHaveActed({ call, step }: Turn): boolean {
  return call !== undefined && isToolOut(call) && !step?.calls[step.next]?.outside?.repeatable;
}

export function unknownOutcome(why: string): { status: 'unknown'; result: string } {
  return { status: 'unknown', result: `Outcome unknown: it may or may not have taken effect. ${why}` };
}
