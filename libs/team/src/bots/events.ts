import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export interface BotState {}

export function emptyBotState(): BotState {
  return {};
}

export type BotLetter = never;

export interface BotInputs {}

export interface BotEvents extends BotInputs {}

export const evolveBots: Evolvers<Team, BotEvents> = {};
