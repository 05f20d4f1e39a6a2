import { isDeepStrictEqual } from 'node:util';
import type { Capability } from '../capability.js';
import type { TeamEvent } from '../events.js';
import type { TeamDefinition } from '../roster/events.js';
import { fold } from '../roster/names.js';
import type { TeamDecision } from '../team.js';
import { findSeat, type RoomInputs } from './events.js';
import { reseat } from './reseating.js';
import { createRoom, deleteRoom, findRoom, postInRoom, requireRoom, saveRoom, seatsIn, updateRoom } from './rooms.js';
import { endRounds, hear, moveOn } from './rounds.js';
import { SEATS, settingsFrom } from './settings.js';

/** Changes only what differs, and removes only what an earlier file declared. */
function applyRooms(d: TeamDecision, { rooms = [] }: TeamDefinition): void {
  const team = d.state;
  const staying = new Set(rooms.map(({ name }) => fold(name)));
  for (const [key, room] of [...team.rooms.all]) if (room.declared && !staying.has(key)) deleteRoom(d, room);
  for (const declared of rooms) {
    const settings = settingsFrom({ ...declared, members: seatsIn(team, declared.members) });
    const room = findRoom(team, declared.name);
    if (!room || !isDeepStrictEqual(settingsFrom(room.settings), settings)) saveRoom(d, settings, true);
  }
}

/** A room that is left with too few seats for a team file keeps its conversation, and is a person's to fill or delete. */
function freeSeats(d: TeamDecision): void {
  for (const { settings, declared } of d.state.rooms.all.values()) {
    const members = seatsIn(d.state, settings.members);
    if (members.length < settings.members.length)
      saveRoom(d, { ...settings, members }, declared && members.length >= SEATS.fewest);
  }
}

/** A bot that moves keeps its seats, under its new address. */
function followMove(d: TeamDecision, { data: { agent, to, refused } }: TeamEvent<'move.ended'>): void {
  if (refused !== undefined) return;
  for (const room of d.state.rooms.all.values()) {
    const seat = findSeat(room, agent);
    if (seat) reseat(d, room, seat, to);
  }
}

export const rooms: Capability<RoomInputs> = {
  inputs: {
    'room_create.requested': createRoom,
    'room_update.requested': updateRoom,
    'room_delete.requested': (d, { room }) => deleteRoom(d, requireRoom(d.state, room)),
    'room_message.received': postInRoom,
  },
  reactions: {
    'team.applied': (d, { data }) => applyRooms(d, data),
    'work.resumed'(d) {
      for (const { room } of [...d.state.rooms.runs.values()]) moveOn(d, room);
    },
    'move.ended': followMove,
    'member.removed': freeSeats,
    'summons.ended'(d, { data }) {
      const run = d.state.rooms.runs.get(data.owner);
      // The speaker may have lost the floor since, and another have been summoned.
      if (run?.speaker && !d.state.deliveries.summonses.has(data.owner) && d.state.chains.has(data.owner))
        hear(d, run, data);
    },
    'chain.ended'(d, { chain, data }) {
      const room = d.state.rooms.runs.get(chain ?? 0)?.room;
      if (!room) return;
      for (const run of [...room.runs])
        if (!d.state.chains.has(run.chain.id)) endRounds(d, run, 'stopped', data.reason);
      moveOn(d, room);
    },
  },
};
