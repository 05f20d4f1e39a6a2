import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export interface ScreenState {}

export function emptyScreenState(): ScreenState {
  return {};
}

export type ScreenLetter = never;

export interface ScreenInputs {}

export interface ScreenEvents extends ScreenInputs {}

export const evolveScreens: Evolvers<Team, ScreenEvents> = {};

export interface ScreenProfile {}
