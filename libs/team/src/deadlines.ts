import type { Instant, Seq } from '#lib/rules';
import type { Cooldown } from './chat/events.js';
import type { Team } from './team.js';
import type { Turn } from './turns/events.js';

/** `id` is the event that set the deadline. A turn has at most one, for whatever it is waiting on. */
export type Deadline = { at: Instant; id: Seq } & ({ turn: Turn } | { cooldown: Cooldown });

interface Waiter {
  deadline: Deadline | undefined;
}

export function setDeadline(team: Team, waiter: Waiter, deadline: Deadline): void {
  clearDeadline(team, waiter);
  waiter.deadline = deadline;
  team.deadlines.splice(position(team.deadlines, deadline), 0, deadline);
}

export function clearDeadline(team: Team, waiter: Waiter): void {
  if (!waiter.deadline) return;
  team.deadlines.splice(position(team.deadlines, waiter.deadline), 1);
  waiter.deadline = undefined;
}

function position(deadlines: Deadline[], { at, id }: Deadline): number {
  let [low, high] = [0, deadlines.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const other = deadlines[middle] as Deadline;
    if ((other.at - at || other.id - id) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
