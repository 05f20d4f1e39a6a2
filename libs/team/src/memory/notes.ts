import { Refusal } from '#lib/rules';
import type { Member, TeamDecision } from '../team.js';
import type { Note } from './events.js';

/** All of an agent's notes are shown to it, so together they must stay a small part of a prompt. */
const MOST_NOTES = 100;
const MOST_CHARACTERS = 32_000;
export const MEMORY_LIMIT = `${MOST_NOTES} notes and ${MOST_CHARACTERS} characters`;
export const LONGEST_NOTE_NAME = 128;

export function notesOf({ notes }: Member): Note[] {
  return [...notes].map(([name, { text }]) => ({ name, text }));
}

/** The member's notes as they would be after writing this one. */
export function notesWith(member: Member, note: Note): Note[] {
  return [...notesOf(member).filter(({ name }) => name !== note.name), ...(note.text === '' ? [] : [note])];
}

export function fitInMemory(notes: Note[]): boolean {
  return notes.length <= MOST_NOTES && notes.reduce((sum, { text }) => sum + text.length, 0) <= MOST_CHARACTERS;
}

export function requireFitNotes(agent: string, notes: Note[]): void {
  if (fitInMemory(notes)) return;
  throw new Refusal('over_limit', `The memory of ${agent} holds ${MEMORY_LIMIT}. Shorten or delete a note.`);
}

export function writeNotes(d: TeamDecision, member: Member, notes: Note[]): void {
  for (const { name, text } of notes) d.emit('memory.written', { agent: member.name, name, text });
}
