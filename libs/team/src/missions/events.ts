import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export interface MissionState {}

export function emptyMissionState(): MissionState {
  return {};
}

export type MissionLetter = never;

export interface MissionInputs {}

export interface MissionEvents extends MissionInputs {}

export const evolveMissions: Evolvers<Team, MissionEvents> = {};
