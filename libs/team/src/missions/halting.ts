import type { TeamDecision } from '../team.js';
import { abandonJobs, record, signal } from './course.js';
import { isPresent, type Mission } from './mission.js';
import { unseat } from './seats.js';
import type { Ending } from './vocabulary.js';

export function isOver({ phase }: Mission): boolean {
  return phase === 'delivery' || phase === 'ended';
}

export function dismissAll(d: TeamDecision, m: Mission, reason: string): void {
  // The lead leaves last, since it is the team's entry.
  for (const seat of [...m.seats.values()].reverse()) if (isPresent(seat)) unseat(d, seat, 'absent', reason);
}

/** Stops the members, and goes on to deliver what there is. In the shutdown the result stands already. */
export function halt(d: TeamDecision, m: Mission, ending: Exclude<Ending, 'done'>, reason: string): void {
  if (isOver(m)) return;
  if (m.phase !== 'shutdown' && !m.run.halted) record(d, 'mission.halted', { ending, reason });
  dismissAll(d, m, reason);
  abandonJobs(d, () => true);
  signal(d, m.phase === 'shutdown' ? 'dissolved' : 'halted');
}
