import type { roomOperations, RoomView, SavedRoom } from '#lib/api';
import { known } from '#lib/rules';
import {
  eventOf,
  isLocal,
  isWellFormed,
  readAddress,
  requireRoom,
  type Room,
  type RoomSettings,
  type Team,
  type TeamEvent,
} from '#lib/team';
import { chatHandlers } from './chat.js';
import { DONE, iso, type Handlers, type TeamContext } from './context.js';
import { numberAfter, page } from './paging.js';

function savedView(
  team: Team,
  { name, members, description, rounds, messages, turn_seconds }: RoomSettings,
): SavedRoom {
  return { team: team.settings.name, name, members, description, rounds, messages, turn_seconds };
}

function roomView(team: Team, { settings, thread, declared, seats, runs: [run], lastEnding }: Room): RoomView {
  return {
    ...savedView(team, settings),
    thread,
    declared,
    stopped: seats.filter(({ stopped }) => stopped).map(({ address }) => address),
    needs_you: team.needsYou.has(thread),
    running: run?.speaker && {
      chain: run.chain.id,
      round: run.round,
      messages: run.messages,
      speaker: run.speaker.seat.address,
      until: iso(run.speaker.until),
    },
    last_ending: lastEnding,
  };
}

function saved({ host }: TeamContext, events: TeamEvent[]): SavedRoom {
  return savedView(host.state, known(eventOf(events, 'room.saved'), 'room').data);
}

/** The rules know only the team's own members. A seat that the room has already may stay, whatever has become of it. */
async function requireGuests(team: TeamContext, members: string[], seated: string[] = []): Promise<void> {
  const { host, parts } = team;
  const home = await team.read((state) => state.settings.name);
  for (const written of members.slice(0, 10)) {
    const address = readAddress(written, home);
    if (isLocal(address) || !isWellFormed(address) || seated.includes(written)) continue;
    await parts.features.deliveries.locate(host, written);
  }
}

export const roomHandlers: Handlers<typeof roomOperations> = {
  'room.list'(request, team) {
    const after = numberAfter(request.after) ?? 0;
    const fetch = (limit: number): Promise<{ id: number; view: RoomView }[]> =>
      team.read((state) =>
        [...state.rooms.all.values()]
          .filter(({ id }) => id > after)
          .slice(0, limit)
          .map((room) => ({ id: room.id, view: roomView(state, room) })),
      );
    return page(
      request,
      fetch,
      ({ id }) => id,
      ({ view }) => view,
    );
  },

  'room.get': ({ room }, team) => team.read((state) => roomView(state, requireRoom(state, room))),

  async 'room.create'({ name, members, description, rounds, messages, turn_seconds }, team) {
    await requireGuests(team, members);
    const wishes = { name, members, description, rounds, messages, turn_seconds };
    return saved(team, await team.change('room_create.requested', wishes));
  },

  async 'room.update'({ room, members, description, rounds, messages, turn_seconds }, team) {
    if (members)
      await requireGuests(team, members, await team.read((state) => requireRoom(state, room).settings.members));
    const wishes = { room, members, description, rounds, messages, turn_seconds };
    return saved(team, await team.change('room_update.requested', wishes));
  },

  'room.delete': ({ room }, team) => team.change('room_delete.requested', { room }).then(() => DONE),

  async 'room.post'({ room, text, to, metadata }, team) {
    const { traceparent } = team.caller;
    const events = await team.change('room_message.received', { room, text, to, metadata, traceparent });
    const { cause, chain, data } = known(eventOf(events, 'room.opened'), 'message');
    return { id: known(cause, 'message'), chain: known(chain, 'chain'), mentions: data.mentions };
  },

  async 'room.messages'({ room, ...request }, team) {
    const { thread } = await team.read((state) => requireRoom(state, room));
    return chatHandlers['message.list']({ ...request, thread }, team);
  },
};
