import { known, type Seq } from '#lib/rules';
import type { TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import type { CallEvents } from './events.js';

/** Gives up on the turn's call. A model call that may have been made is charged all that was reserved for it. */
export function abandonCall(d: TeamDecision, turn: Turn, reason: CallEvents['call.abandoned']['reason']): Seq {
  const { id: call, kind, reserved: tokens, model, unmade } = known(turn.call, 'call');
  const abandoned = d.emit('call.abandoned', { turn: turn.id, call, kind, reason }, turn.chain.id);
  if (tokens > 0 && !unmade) {
    d.emit('usage.assumed', { agent: turn.member.name, model, tokens }, turn.chain.id, abandoned);
  }
  return abandoned;
}

/** Whether the turn has a tool call out that may take effect and is not safe to repeat. */
export function mayHaveActed({ call, step }: Turn): boolean {
  const isOut = call?.kind === 'tool' ? !call.unmade : call?.kind === 'service' && call.lease !== undefined;
  return isOut && !step?.calls[step.next]?.outside?.repeatable;
}

export function unknownOutcome(why: string): { status: 'unknown'; result: string } {
  return { status: 'unknown', result: `Outcome unknown: it may or may not have taken effect. ${why}` };
}
