import type { TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { resume } from '../turns/steps.js';
import { reservation } from './reservations.js';

/** If the cheapest turn cannot be paid for, none can, unless a new team file has given one a model that is free. */
export function resumeAffordable(d: TeamDecision): void {
  const { waiting } = d.state.budget;
  const affordable = (turn: Turn): boolean => reservation(d, turn) !== undefined;
  while (waiting[0] && affordable(waiting[0])) resume(d, waiting[0]);
  if (d.events[0]?.type !== 'team.applied') return;
  for (const turn of [...waiting]) if (affordable(turn)) resume(d, turn);
}
