export { declaredRoomProblems, type DeclaredRoom } from './declared.js';
export { ROOM_ENDINGS, SEAT_OUTCOMES } from './events.js';
export type { Room, RoomEnding, RoomEvents, RoomInputs, RoomSettings, SeatOutcome } from './events.js';
export { requireRoom } from './rooms.js';
export { ROOM_DEFAULTS, SEATS } from './settings.js';
