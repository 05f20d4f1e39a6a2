import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export interface DeliveryState {}

export function emptyDeliveryState(): DeliveryState {
  return {};
}

export type DeliveryLetter = never;

export interface DeliveryInputs {}

export interface DeliveryEvents extends DeliveryInputs {}

export const evolveDeliveries: Evolvers<Team, DeliveryEvents> = {};
