import { Refusal, type Evolvers } from '#lib/rules';
import type { Team, TeamDecision } from '../team.js';

export interface ErasureInputs {
  /** It stands in place of a log that had this many events, and this last hash. */
  'team.erased': { name: string; events: number; hash: string };
}

export const evolveErasure: Evolvers<Team, ErasureInputs> = {
  'team.erased': () => undefined,
};

export function recordErasure(d: TeamDecision): void {
  if (d.state.born !== 0) throw new Refusal('conflict', 'The record of an erasure can only begin a log.');
}
