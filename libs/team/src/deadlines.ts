import type { Instant, Seq } from '#lib/rules';
import type { Cooldown } from './chat/events.js';
import { placeOf } from './sorted.js';
import type { Team } from './team.js';
import type { Turn } from './turns/events.js';

/** `id` is the event that set the deadline, and sets no other. A turn has at most one, for whatever it is waiting on. */
export type Deadline = { at: Instant; id: Seq } & ({ turn: Turn } | { cooldown: Cooldown } | { timer: Timer });

/** What a capability waits for. Its `kind` names the rule that runs when the deadline passes. */
export interface Timer extends Waiter {
  kind: string;
}

interface Waiter {
  deadline: Deadline | undefined;
}

export function setDeadline(team: Team, waiter: Waiter, deadline: Deadline): void {
  clearDeadline(team, waiter);
  waiter.deadline = deadline;
  team.deadlines.splice(placeOf(team.deadlines, deadline, latestFirst), 0, deadline);
}

export function clearDeadline(team: Team, waiter: Waiter): void {
  if (!waiter.deadline) return;
  team.deadlines.splice(placeOf(team.deadlines, waiter.deadline, latestFirst), 1);
  waiter.deadline = undefined;
}

function latestFirst(a: Deadline, b: Deadline): number {
  return b.at - a.at || b.id - a.id;
}
