import type { Member, Team, TeamDecision } from '../team.js';
import type { RoutinePlan } from './events.js';
import { addRoutine, findRoutine, planOf, routinesOfMember } from './routines.js';

/** It keeps its next firing, so that a move neither drops one nor adds one. */
export type CarriedRoutine = Omit<RoutinePlan, 'declared'>;

export function routinesToCarry(team: Team, member: Member): CarriedRoutine[] {
  return routinesOfMember(team, member).map((routine) => planOf({ ...routine, declared: undefined }));
}

export function adoptRoutines(d: TeamDecision, member: Member, carried: CarriedRoutine[]): void {
  for (const plan of carried) if (!findRoutine(d.state, member, plan.name)) addRoutine(d, member, plan);
}
