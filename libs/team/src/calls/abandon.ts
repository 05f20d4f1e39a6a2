import { known, type Seq } from '#lib/rules';
import type { TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import type { CallEvents } from './events.js';

/** Gives up on the turn's call. A model call that may have been made is charged all that was reserved for it. */
export function abandonCall(d: TeamDecision, turn: Turn, reason: CallEvents['call.abandoned']['reason']): Seq {
  const { id: call, reserved: tokens, model, unmade } = known(turn.call, 'call');
  const abandoned = d.emit('call.abandoned', { turn: turn.id, call, reason }, turn.chain.id);
  if (tokens > 0 && !unmade) {
    d.emit('usage.assumed', { agent: turn.member.name, model, tokens }, turn.chain.id, abandoned);
  }
  return abandoned;
}
