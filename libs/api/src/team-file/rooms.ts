import { ROOM_DEFAULTS } from '#lib/team';
import { address, Field, integer, name, Optional, text } from '../fields.js';

export const roomTopic = text({ max: 2000 });
export const rounds = integer({ min: 1, max: 20 });
export const roomMessages = integer({ min: 1, max: 100 });
export const speakingTime = integer({ min: 1, max: 86_400 });
export const ROOM_DOCS = {
  members: 'Two to six addresses, in the order in which they first speak: `name`, `team/name` or `peer:name`.',
  description: 'What the room is for. Every bot in it is told.',
  rounds: `How many rounds a person's message starts. Default ${ROOM_DEFAULTS.rounds}.`,
  messages: `How many messages of bots may follow one of a person. Default ${ROOM_DEFAULTS.messages}.`,
  turn_seconds: `How long a bot may take before it counts as a pass. Default ${ROOM_DEFAULTS.turn_seconds}.`,
};

export class RoomFile {
  @Field(name, "Unique among the team's rooms.") name!: string;
  @Field([address], ROOM_DOCS.members) members!: string[];
  @Optional(roomTopic, ROOM_DOCS.description) description?: string;
  @Optional(rounds, ROOM_DOCS.rounds) rounds?: number;
  @Optional(roomMessages, ROOM_DOCS.messages) messages?: number;
  @Optional(speakingTime, ROOM_DOCS.turn_seconds) turn_seconds?: number;
}
