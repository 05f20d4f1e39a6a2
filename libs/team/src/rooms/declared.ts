import type { Problem } from '../roster/definition.js';
import type { TeamDefinition } from '../roster/events.js';
import { fold, nameProblem } from '../roster/names.js';
import type { Team } from '../team.js';
import { MOST_ROOMS, seatingProblems, SEATS } from './settings.js';
import type { RoomWishes } from './events.js';

export type DeclaredRoom = RoomWishes;

/** Every room, however it was made, but for those that have lost too many seats to be declared. */
export function roomsOf(team: Team): DeclaredRoom[] | undefined {
  const rooms = [...team.rooms.all.values()].filter(({ seats }) => seats.length >= SEATS.fewest);
  return rooms.length > 0 ? rooms.map(({ settings }) => settings) : undefined;
}

export function declaredRoomProblems({ settings, agents, rooms = [] }: TeamDefinition): Problem[] {
  if (rooms.length > MOST_ROOMS) return [{ path: ['rooms'], message: `A team has at most ${MOST_ROOMS} rooms.` }];
  const names = agents.map(({ name }) => name);
  return rooms.flatMap(({ name, members }, index) => {
    const isTwin = rooms.slice(0, index).some((earlier) => fold(earlier.name) === fold(name));
    const misnamed = isTwin ? 'is the name of an earlier room' : nameProblem(name);
    return [
      ...(misnamed ? [{ path: ['rooms', index, 'name'], message: `${JSON.stringify(name)} ${misnamed}.` }] : []),
      ...seatingProblems(members, settings.name, names).map(({ path, message }) => ({
        path: ['rooms', index, 'members', ...path],
        message,
      })),
    ];
  });
}
