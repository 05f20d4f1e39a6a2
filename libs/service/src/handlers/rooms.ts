import type { roomOperations, RoomView, SavedRoom } from '#lib/api';
import { iso, known } from '#lib/rules';
import {
  eventOf,
  requireRoom,
  SEATS,
  writeAddress,
  type Room,
  type RoomSettings,
  type Team,
  type TeamEvent,
} from '#lib/team';
import { postWithFiles } from '../workbench/attachments.js';
import { chatHandlers } from './chat.js';
import { DONE, type Handlers, type TeamContext } from './context.js';
import { pageById } from './paging.js';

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

/** Finds the bots that the rules cannot see. A seat that the room has already may stay, whatever has become of it. */
async function locateAll(team: TeamContext, members: string[], seated: string[] = []): Promise<string[]> {
  await team.require();
  if (members.length > SEATS.most) return members;
  const locate = async (written: string): Promise<string> =>
    seated.includes(written) ? written : writeAddress(await team.parts.features.deliveries.locate(team.host, written));
  return Promise.all(members.map(locate));
}

export const roomHandlers: Handlers<typeof roomOperations> = {
  'room.list': (request, team) =>
    team.read((state) => pageById(request, state.rooms.all.values(), (room) => roomView(state, room))),

  'room.get': ({ room }, team) => team.read((state) => roomView(state, requireRoom(state, room))),

  async 'room.create'({ name, members: given, description, rounds, messages, turn_seconds }, team) {
    const members = await locateAll(team, given);
    const wishes = { name, members, description, rounds, messages, turn_seconds };
    return saved(team, await team.change('room_create.requested', wishes));
  },

  async 'room.update'({ room, members: given, description, rounds, messages, turn_seconds }, team) {
    const { settings } = await team.read((state) => requireRoom(state, room));
    const members = given && (await locateAll(team, given, settings.members));
    const wishes = { room, members, description, rounds, messages, turn_seconds };
    return saved(team, await team.change('room_update.requested', wishes));
  },

  'room.delete': ({ room }, team) => team.change('room_delete.requested', { room }).then(() => DONE),

  async 'room.post'({ room, text, to, metadata, attachments: files }, team) {
    const { traceparent } = team.caller;
    const events = await postWithFiles(team, 'room_message.received', { room, text, to, metadata, traceparent }, files);
    const { cause, chain, data } = known(eventOf(events, 'room.opened'), 'message');
    return { id: known(cause, 'message'), chain: known(chain, 'chain'), mentions: data.mentions };
  },

  async 'room.messages'({ room, ...request }, team) {
    const { thread } = await team.read((state) => requireRoom(state, room));
    return chatHandlers['message.list']({ ...request, thread }, team);
  },
};
