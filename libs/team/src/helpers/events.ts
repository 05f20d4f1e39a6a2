import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export interface HelperState {}

export function emptyHelperState(): HelperState {
  return {};
}

export type HelperLetter = never;

export interface HelperInputs {}

export interface HelperEvents extends HelperInputs {}

export const evolveHelpers: Evolvers<Team, HelperEvents> = {};
