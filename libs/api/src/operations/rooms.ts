import type { JsonObject } from '#lib/json';
import { ROOM_ENDINGS, SEAT_OUTCOMES, type RoomEnding, type SeatOutcome } from '#lib/team';
import { address, Field, flag, id, integer, name, object, oneOf, Optional, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, TeamPageRequest } from '../shapes.js';
import { ROOM_DOCS as DOCS, roomMessages, roomTopic, rounds, speakingTime } from '../team-file/rooms.js';
import { MessagePage } from './chat.js';
import { GivenFile } from './workspace.js';

export class OfRoom extends OfTeam {
  @Field(name, "The room's name.") room!: string;
}

class RoomOptions extends OfTeam {
  @Optional(roomTopic, DOCS.description) description?: string;
  @Optional(rounds, DOCS.rounds) rounds?: number;
  @Optional(roomMessages, DOCS.messages) messages?: number;
  @Optional(speakingTime, DOCS.turn_seconds) turn_seconds?: number;
}

export class CreateRoom extends RoomOptions {
  @Field(name) name!: string;
  @Field([address], DOCS.members) members!: string[];
}

export class UpdateRoom extends RoomOptions {
  @Field(name, "The room's name.") room!: string;
  @Optional([address], DOCS.members) members?: string[];
}

export class SavedRoom {
  @Field(text()) team!: string;
  @Field(text()) name!: string;
  @Field([text()], "Addresses. A bare name is a member of the room's team.") members!: string[];
  @Optional(text()) description?: string;
  @Field(integer()) rounds!: number;
  @Field(integer()) messages!: number;
  @Field(integer()) turn_seconds!: number;
}

export class RoomRunView {
  @Field(id) chain!: number;
  @Field(integer(), 'From 1.') round!: number;
  @Field(integer(), "Bots' messages so far.") messages!: number;
  @Field(text(), 'Whose turn it is.') speaker!: string;
  @Field(time, 'When that turn counts as a pass.') until!: string;
}

export class RoomEndingView {
  @Field(id) chain!: number;
  @Field(oneOf(ROOM_ENDINGS), '`superseded`: a person wrote again.') ending!: RoomEnding;
  @Field([text()], 'Who was named and never got its turn.') unanswered!: string[];
}

export class RoomView extends SavedRoom {
  @Field(text(), 'The `thread` of its events.') thread!: string;
  @Field(flag, 'The team file declares it.') declared!: boolean;
  @Field([text()], 'Who stays quiet until a person names it again.') stopped!: string[];
  @Field(flag) needs_you!: boolean;
  @Optional(RoomRunView, 'There while bots are speaking.') running?: RoomRunView;
  @Optional(RoomEndingView, 'How the latest rounds ended.') last_ending?: RoomEndingView;
}

export class RoomPage extends Page {
  @Field([RoomView]) items!: RoomView[];
}

export class PostInRoom extends OfRoom {
  @Field(text({ min: 1 })) text!: string;
  @Optional(address, 'The seat that is to speak. With it, the text is not searched for mentions.') to?: string;
  @Optional([GivenFile], 'Seats of other teams and peers get only their text.') attachments?: GivenFile[];
  @Optional(object, 'Goes to every outside tool of the chain. No model can change it.') metadata?: JsonObject;
}

export class SeatMentionView {
  @Field(text()) to!: string;
  @Field(oneOf(SEAT_OUTCOMES), '`woken`: it gets a turn.') outcome!: SeatOutcome;
}

export class PostedInRoom {
  @Field(id) id!: number;
  @Field(id, 'It ends when the rounds do.') chain!: number;
  @Field([SeatMentionView]) mentions!: SeatMentionView[];
}

export class ListRoomMessages extends TeamPageRequest {
  @Field(name, "The room's name.") room!: string;
  @Optional(flag, 'Start with the latest page, and page backwards.') latest?: boolean;
}

const ONE = '/v1/teams/{team}/rooms/{room}';
const read = { role: 'viewer', scope: 'team' } as const;
const change = { role: 'member', scope: 'team' } as const;

export const roomOperations = {
  'room.list': operation({
    summary: "List a team's rooms.",
    http: 'GET /v1/teams/{team}/rooms',
    ...read,
    input: TeamPageRequest,
    output: RoomPage,
  }),
  'room.create': operation({
    summary: 'Seat two to six bots in a room.',
    http: 'POST /v1/teams/{team}/rooms',
    ...change,
    input: CreateRoom,
    output: SavedRoom,
  }),
  'room.get': operation({
    summary: 'Show a room, whose turn it is and who is stopped.',
    http: `GET ${ONE}`,
    ...read,
    input: OfRoom,
    output: RoomView,
  }),
  'room.update': operation({
    summary: "Change a room's seats or limits.",
    http: `PATCH ${ONE}`,
    ...change,
    input: UpdateRoom,
    output: SavedRoom,
  }),
  'room.delete': operation({
    summary: 'Delete a room, and stop its rounds.',
    http: `DELETE ${ONE}`,
    ...change,
    input: OfRoom,
    output: Done,
  }),
  'room.post': operation({
    summary: 'Write in a room, which starts its rounds. It answers once the message is durable.',
    http: `POST ${ONE}/messages`,
    role: 'service',
    scope: 'team',
    input: PostInRoom,
    output: PostedInRoom,
  }),
  'room.messages': operation({
    summary: "Read a room's conversation.",
    http: `GET ${ONE}/messages`,
    ...read,
    input: ListRoomMessages,
    output: MessagePage,
  }),
};
