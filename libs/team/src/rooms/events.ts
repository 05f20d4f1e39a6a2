import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export interface RoomState {}

export function emptyRoomState(): RoomState {
  return {};
}

export type RoomLetter = never;

export interface RoomInputs {}

export interface RoomEvents extends RoomInputs {}

export const evolveRooms: Evolvers<Team, RoomEvents> = {};
