import type { TeamDecision } from '../team.js';
import { resume } from '../turns/steps.js';
import { reservation } from './reservations.js';

/** The smallest call goes first. Members have budgets and models of their own, so one that cannot go stops no other. */
export function resumeAffordable(d: TeamDecision): void {
  const { waiting } = d.state.budget;
  if (waiting.length === 0) return;
  for (const turn of [...waiting]) if (turn.hold === 'budget' && reservation(d.state, turn)) resume(d, turn);
}
