import { listed } from '#lib/json';
import { Refusal } from '#lib/rules';
import { startChain } from '../chains/starting.js';
import { requireFit } from '../chat/posting.js';
import { threadFor } from '../conversations.js';
import { isLocal, isWellFormed, readAddress, writeAddress } from '../deliveries/addresses.js';
import { findMember } from '../roster/members.js';
import { fold, nameProblem, USER } from '../roster/names.js';
import type { Team, TeamDecision } from '../team.js';
import type { Room, RoomEvents, RoomInputs, RoomSettings } from './events.js';
import { readNaming } from './naming.js';
import { endRounds, interrupt, moveOn } from './rounds.js';
import { MOST_ROOMS, seatingProblems, settingsFrom } from './settings.js';

type Message = RoomInputs['room_message.received'];

export function findRoom(team: Team, name: string): Room | undefined {
  return team.rooms.all.get(fold(name));
}

export function requireRoom(team: Team, name: string): Room {
  const room = findRoom(team, name);
  if (room) return room;
  const names = listed([...team.rooms.all.values()].map(({ settings }) => settings.name));
  throw new Refusal('not_found', `No room ${JSON.stringify(name)} in ${team.settings.name}. Rooms: ${names}.`);
}

/** The addresses as the team writes them, without any that name no member. */
export function seatsIn(team: Team, members: string[]): string[] {
  return members.flatMap((written) => {
    const address = readAddress(written, team.settings.name);
    if (!isWellFormed(address)) return [];
    return isLocal(address) ? (findMember(team, address.name)?.name ?? []) : writeAddress(address);
  });
}

function requireSeats(team: Team, members: string[]): string[] {
  const names = [...team.members.values()].map(({ name }) => name);
  const problems = seatingProblems(members, team.settings.name, names);
  if (problems.length > 0) throw new Refusal('invalid', problems.map(({ message }) => message).join(' '));
  return seatsIn(team, members);
}

export function saveRoom(d: TeamDecision, settings: RoomSettings, declared: boolean): void {
  const room = findRoom(d.state, settings.name);
  // With its ID in it, so that a later room of the same name begins afresh.
  d.accept();
  const thread = room?.thread ?? threadFor('room', fold(settings.name), d.state.seq + 1);
  d.emit('room.saved', { ...settings, thread, declared: declared || undefined, created: !room || undefined });
  if (!room) return;
  interrupt(d, room);
  moveOn(d, room);
}

export function createRoom(d: TeamDecision, request: RoomInputs['room_create.requested']): void {
  const team = d.state;
  const problem = nameProblem(request.name);
  if (problem) throw new Refusal('invalid', `The name of a room ${problem}.`);
  if (findRoom(team, request.name))
    throw new Refusal('conflict', `${team.settings.name} already has a room ${JSON.stringify(request.name)}.`);
  if (team.rooms.all.size >= MOST_ROOMS)
    throw new Refusal('over_limit', `A team has at most ${MOST_ROOMS} rooms. Delete one.`);
  saveRoom(d, settingsFrom({ ...request, members: requireSeats(team, request.members) }), false);
}

export function updateRoom(d: TeamDecision, request: RoomInputs['room_update.requested']): void {
  const { settings, declared } = requireRoom(d.state, request.room);
  const members = request.members ? requireSeats(d.state, request.members) : settings.members;
  saveRoom(d, settingsFrom({ ...request, name: settings.name, members }, settings), declared);
}

export function deleteRoom(d: TeamDecision, room: Room): void {
  const { thread, settings } = room;
  for (const run of [...room.runs]) endRounds(d, run, 'stopped', 'The room was deleted.');
  if (d.state.needsYou.has(thread)) d.emit('attention.cleared', { thread });
  d.emit('room.deleted', { name: settings.name, thread });
}

/** A person's message starts a chain, whose rounds begin once whoever is speaking has finished. */
export function postInRoom(d: TeamDecision, request: Message): void {
  const { text, attachments, metadata, traceparent } = request;
  const room = requireRoom(d.state, request.room);
  const { thread, settings } = room;
  requireFit(d.state, text);
  if (room.seats.length === 0)
    throw new Refusal('conflict', `All the bots of ${settings.name} are gone. Seat others with: muster room edit.`);
  const mentions = mentionsOf(d.state, room, request);
  const { id: chain } = startChain(d, { thread, metadata, traceparent });
  const message = d.emit('message.posted', { author: USER, text, thread, attachments }, chain);
  const opened = d.emit('room.opened', { room: settings.name, mentions, attachments }, chain, message);
  if (d.state.needsYou.has(thread)) d.emit('attention.cleared', { thread }, chain, message);
  d.because(opened, () => {
    for (const overtaken of room.runs.slice(1, -1)) endRounds(d, overtaken, 'superseded');
    interrupt(d, room);
    moveOn(d, room);
  });
}

function mentionsOf(
  team: Team,
  { settings: { members } }: Room,
  { text, to }: Message,
): RoomEvents['room.opened']['mentions'] {
  // With `to`, the text is not searched, so that a customer's words cannot route themselves.
  const { seats, everyone, unknown } = readNaming(members, team.settings.name, to === undefined ? text : `@${to}`);
  if (to !== undefined && seats.size === 0 && everyone === undefined)
    throw new Refusal('not_found', `${JSON.stringify(to)} has no seat in this room. Seats: ${listed(members)}.`);
  if (everyone !== undefined) for (const address of members) if (!seats.has(address)) seats.set(address, everyone);
  return [
    ...[...seats].map(([to, stop]) => ({ to, outcome: stop ? 'stopped' : 'woken' }) as const),
    ...unknown.map((to) => ({ to, outcome: 'unknown' }) as const),
  ];
}
