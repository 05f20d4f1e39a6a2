import type { ContactView } from '#lib/client';
import { isNamed } from '../api/contacts.js';
import { roomPath, threadPath } from '../paths.js';

/** A room's thread is `@room/NAME/ID`. Each bot works for it in a thread of its own, `@room/ID/TEAM/MEMBER`. */
export function isSeatIn(room: { team: string; thread: string }, thread: string): boolean {
  const [kind, id, team = '', member] = thread.split('/');
  return (
    kind === '@room' && member !== undefined && room.thread.endsWith(`/${id}`) && isNamed(team)({ name: room.team })
  );
}

export function roomOf(contacts: ContactView[], thread: string): ContactView | undefined {
  return contacts.find((contact) => contact.kind === 'room' && isSeatIn(contact, thread));
}

/** Where a person sees what happens in a thread. */
export function placeOf(contacts: ContactView[], team: string, thread: string): string {
  const room = roomOf(contacts, thread);
  return room ? roomPath(room.team, room.name) : threadPath(team, thread);
}
