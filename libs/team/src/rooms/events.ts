import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { chainOf, type Chain, type ChainHold } from '../chains/events.js';
import type { Words } from '../deliveries/summons/events.js';
import type { Attachment } from '../equipment/workbench.js';
import { fold, USER } from '../roster/names.js';
import type { Metadata, Team } from '../team.js';

export const ROOM_ENDINGS = ['settled', 'bounded', 'stopped', 'superseded'] as const;
export type RoomEnding = (typeof ROOM_ENDINGS)[number];

export const SEAT_OUTCOMES = ['woken', 'stopped', 'unknown'] as const;
export type SeatOutcome = (typeof SEAT_OUTCOMES)[number];

export interface RoomSettings {
  name: string;
  /** Addresses. */
  members: string[];
  description?: string;
  rounds: number;
  messages: number;
  turn_seconds: number;
}

export type RoomWishes = Partial<RoomSettings> & Pick<RoomSettings, 'name' | 'members'>;

export interface Seat {
  address: string;
  stopped: boolean;
  /** The room's last message when the seat was last called. */
  called: Seq;
  /** The same for its last turn that did not fail. */
  read: Seq;
}

export interface Said extends Words {
  id: Seq;
}

export interface Room {
  id: Seq;
  thread: string;
  settings: RoomSettings;
  declared: boolean;
  seats: Seat[];
  /** The latest messages. The rules read no history, and a seat elsewhere could not. */
  recent: Said[];
  /** The first has the floor. A second waits for its speaker to finish. */
  runs: RoomRun[];
  lastEnding: { chain: Seq; ending: RoomEnding; unanswered: string[] } | undefined;
}

/** The rounds that one message of a person starts. */
export interface RoomRun {
  room: Room;
  chain: Chain;
  /** Keeps the chain open. It waits for a person while the team is paused. */
  hold: ChainHold;
  round: number;
  /** The seats whose place in this round's order has gone by. */
  behind: Set<Seat>;
  /** The last round in which a bot spoke. */
  lively: number;
  messages: number;
  /** Who may speak. */
  invited: Set<Seat>;
  /** Who was named, and has not had a turn since. */
  named: Set<Seat>;
  speaker: { seat: Seat; until: Instant } | undefined;
}

export interface RoomState {
  /** By folded name. */
  all: Map<string, Room>;
  /** By chain. */
  runs: Map<Seq, RoomRun>;
}

export function emptyRoomState(): RoomState {
  return { all: new Map(), runs: new Map() };
}

export interface RoomInputs {
  'room_create.requested': RoomWishes;
  'room_update.requested': Partial<Omit<RoomSettings, 'name'>> & { room: string };
  'room_delete.requested': { room: string };
  'room_message.received': {
    room: string;
    text: string;
    to?: string;
    attachments?: Attachment[];
    metadata?: Metadata;
    traceparent?: string;
  };
}

export interface RoomEvents extends RoomInputs {
  'room.saved': RoomSettings & { thread: string; declared?: true; created?: true };
  'room.deleted': { name: string; thread: string };
  /** The bot in the seat has moved, and `to` is its address now. */
  'room.reseated': { room: string; seat: string; to: string };
  /** A person wrote the message before this event. With no `mentions` of a seat, all who are not stopped may speak. */
  'room.opened': { room: string; mentions: { to: string; outcome: SeatOutcome }[]; attachments?: Attachment[] };
  /** The team is paused, so no seat is called until it is resumed. */
  'room.held': { room: string };
  'room.called': { room: string; seat: string; round: number; until: Instant };
  /** The seat wrote the message before this event. */
  'room.spoke': { room: string; seat: string; named: string[]; everyone?: true };
  /** With a `reason`, it did not choose to. */
  'room.passed': { room: string; seat: string; reason?: string };
  'room.ended': { room: string; ending: RoomEnding; rounds: number; messages: number; unanswered: string[] };
}

const KEPT = { messages: 100, characters: 256 * 1024 };

/** Each round begins one seat further on. */
export function orderOf({ seats }: Room, round: number): Seat[] {
  const first = (round - 1) % seats.length;
  return [...seats.slice(first), ...seats.slice(0, first)];
}

function roomOf(team: Team, name: string): Room {
  return known(team.rooms.all.get(fold(name)), 'room');
}

function runOf(team: Team, { chain }: { chain: Seq | null }): RoomRun {
  return known(team.rooms.runs.get(chain ?? 0), 'run');
}

export function findSeat({ seats }: Room, address: string): Seat | undefined {
  return seats.find((seat) => fold(seat.address) === fold(address));
}

function seatOf(room: Room, address: string): Seat {
  return known(findSeat(room, address), 'seat');
}

function lengthOf({ text, attachments = [] }: Said): number {
  return attachments.reduce((sum, file) => sum + (file.text?.length ?? 0), text.length);
}

function remember({ room: { recent }, chain }: RoomRun, author: string, attachments?: Attachment[]): void {
  const { id, text } = known(chain.last, 'message');
  recent.push({ id, author, text, attachments });
  let characters = recent.reduce((sum, said) => sum + lengthOf(said), 0);
  while (recent.length > KEPT.messages || (recent.length > 1 && characters > KEPT.characters))
    characters -= lengthOf(known(recent.shift(), 'message'));
}

function yieldFloor(run: RoomRun, hasRead: boolean): void {
  const { seat } = known(run.speaker, 'speaker');
  if (hasRead) seat.read = seat.called;
  run.speaker = undefined;
}

const nothing = (): void => undefined;

export const evolveRooms: Evolvers<Team, RoomEvents> = {
  'room_create.requested': nothing,
  'room_update.requested': nothing,
  'room_delete.requested': nothing,
  'room_message.received': nothing,
  'room.saved'(team, { thread, declared = false, created, ...settings }, { seq: id }) {
    const key = fold(settings.name);
    if (created) {
      const unused = { seats: [], recent: [], runs: [], lastEnding: undefined };
      team.rooms.all.set(key, { id, thread, settings, declared, ...unused });
    }
    const room = roomOf(team, key);
    const seats = settings.members.map((address) =>
      Object.assign(findSeat(room, address) ?? { stopped: false, called: 0, read: 0 }, { address }),
    );
    Object.assign(room, { settings, declared, seats });
  },
  'room.deleted'(team, { name }) {
    team.rooms.all.delete(fold(name));
  },
  'room.reseated'(team, { room: name, seat, to }) {
    const room = roomOf(team, name);
    // Its transcript of the room has stayed behind, so it is shown the latest messages again.
    Object.assign(seatOf(room, seat), { address: to, read: 0 });
    room.settings = { ...room.settings, members: room.seats.map(({ address }) => address) };
  },
  'room.opened'(team, { room: name, mentions, attachments }, event) {
    const [room, chain] = [roomOf(team, name), chainOf(team, event)];
    const seated = mentions.filter(({ outcome }) => outcome !== 'unknown');
    for (const { to, outcome } of seated) seatOf(room, to).stopped = outcome === 'stopped';
    const named = new Set(seated.map(({ to }) => seatOf(room, to)).filter(({ stopped }) => !stopped));
    const invited = new Set(seated.length > 0 ? named : room.seats);
    const hold = { what: `the rounds in ${room.settings.name}` };
    const run = {
      room,
      chain,
      hold,
      round: 1,
      behind: new Set<Seat>(),
      lively: 0,
      messages: 0,
      invited,
      named,
      speaker: undefined,
    };
    team.rooms.runs.set(chain.id, run);
    room.runs.push(run);
    chain.holds.set(event.seq, hold);
    remember(run, USER, attachments);
  },
  'room.held'(team, _, event) {
    runOf(team, event).hold.forPerson = true;
  },
  'room.called'(team, { seat: address, round, until }, event) {
    const run = runOf(team, event);
    const seat = seatOf(run.room, address);
    seat.called = known(run.room.recent.at(-1), 'message').id;
    run.named.delete(seat);
    run.hold.forPerson = false;
    if (round > run.round) run.behind.clear();
    const order = orderOf(run.room, round);
    for (const other of order.slice(0, order.indexOf(seat) + 1)) run.behind.add(other);
    Object.assign(run, { round, speaker: { seat, until } });
  },
  'room.spoke'(team, { seat, named, everyone }, event) {
    const run = runOf(team, event);
    const { room } = run;
    yieldFloor(run, true);
    remember(run, seat);
    for (const address of named) run.named.add(seatOf(room, address));
    for (const other of everyone ? room.seats : run.named) run.invited.add(other);
    run.lively = run.round;
    run.messages++;
  },
  'room.passed': (team, { reason }, event) => yieldFloor(runOf(team, event), reason === undefined),
  'room.ended'(team, { ending, unanswered }, event) {
    const run = runOf(team, event);
    const { room, chain } = run;
    team.rooms.runs.delete(chain.id);
    room.runs.splice(room.runs.indexOf(run), 1);
    room.lastEnding = { chain: chain.id, ending, unanswered };
  },
};
