import type { Room, Seat } from './events.js';

/** It says all that a seat needs, since a peer has no briefing of ours. */
export function yourTurn({ settings: { name, description, members } }: Room, { address }: Seat): string {
  const room = JSON.stringify({ room: name, about: description || undefined, seats: members, you: address });
  return `It is your turn in a room: ${room}. Below is what was said since your last turn. Answer with what you say to the room, or with just "pass" if you have nothing to add.`;
}
