import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export interface RoutineState {}

export function emptyRoutineState(): RoutineState {
  return {};
}

export type RoutineLetter = never;

export interface RoutineInputs {}

export interface RoutineEvents extends RoutineInputs {}

export const evolveRoutines: Evolvers<Team, RoutineEvents> = {};
