import { listed } from '#lib/json';
import { isLocal, isWellFormed, readAddress, writeAddress } from '../deliveries/addresses.js';
import type { Problem } from '../roster/definition.js';
import { fold } from '../roster/names.js';
import type { RoomSettings, RoomWishes } from './events.js';

export const ROOM_DEFAULTS = { rounds: 3, messages: 10, turn_seconds: 300 };
export const MOST_ROOMS = 200;
export const SEATS = { fewest: 2, most: 6 };

export function settingsFrom(
  wishes: RoomWishes,
  base: Omit<RoomSettings, 'name' | 'members'> = ROOM_DEFAULTS,
): RoomSettings {
  const { name, members, description = base.description, rounds = base.rounds } = wishes;
  const { messages = base.messages, turn_seconds = base.turn_seconds } = wishes;
  return { name, members, description, rounds, messages, turn_seconds };
}

/** What is wrong with a room's members, as far as its own team can tell. Paths begin at that list. */
export function seatingProblems(members: string[], home: string, names: string[]): Problem[] {
  if (members.length < SEATS.fewest || members.length > SEATS.most)
    return [{ path: [], message: `A room seats ${SEATS.fewest} to ${SEATS.most} bots, not ${members.length}.` }];
  const seated = new Set<string>();
  const problemOf = (written: string): string | undefined => {
    const address = readAddress(written, home);
    const key = fold(writeAddress(address));
    if (!isWellFormed(address)) return 'is not an address. Write name, team/name or peer:name';
    if (isLocal(address) && !names.some((name) => fold(name) === key))
      return `is not a member of ${home}. Members: ${listed(names)}. For a bot of another team, write team/name`;
    return seated.has(key) ? 'has a seat already' : void seated.add(key);
  };
  return members.flatMap((written, at) => {
    const problem = problemOf(written);
    return problem ? { path: [at], message: `${JSON.stringify(written)} ${problem}.` } : [];
  });
}
