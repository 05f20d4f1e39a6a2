import { isLocal, readAddress, writeAddress } from '../deliveries/addresses.js';
import { findMember } from '../roster/members.js';
import { fold } from '../roster/names.js';
import type { Team, TeamDecision } from '../team.js';
import { findSeat, type Room, type Seat } from './events.js';

/** A bot that came to this very team may have gone on from here, or have been deleted. */
function addressAfterMove(team: Team, name: string, movedTo: string): string | undefined {
  const address = readAddress(`${movedTo}/${name}`, team.settings.name);
  if (!isLocal(address)) return writeAddress(address);
  const onward = team.bots.departed.get(fold(name));
  return findMember(team, name)?.name ?? (onward && writeAddress({ team: onward, name }));
}

/** Gives the seat the address of its bot in the team that it has moved to, if it can. A stopped seat stays stopped. */
export function reseat(d: TeamDecision, room: Room, { address }: Seat, movedTo: string): boolean {
  const to = addressAfterMove(d.state, readAddress(address, d.state.settings.name).name, movedTo);
  if (to === undefined || findSeat(room, to)) return false;
  d.emit('room.reseated', { room: room.settings.name, seat: address, to });
  return true;
}
