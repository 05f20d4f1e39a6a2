import { known } from '#lib/rules';
import type { TeamDecision } from '../team.js';
import type { Chain, ChainEvents } from './events.js';

/** The chain must be given a wake or a hold in the same decision, or nothing would ever end it. */
export function startChain(d: TeamDecision, started: ChainEvents['chain.started']): Chain {
  d.accept();
  return known(d.state.chains.get(d.emit('chain.started', started, d.state.seq + 1)), 'chain');
}
