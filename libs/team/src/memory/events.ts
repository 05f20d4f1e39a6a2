import type { Evolvers } from '#lib/rules';
import { memberOf } from '../roster/members.js';
import type { Team } from '../team.js';

export interface Note {
  name: string;
  text: string;
}

export interface MemoryEvents {
  /** An empty text forgets the note. */
  'memory.written': { agent: string } & Note;
}

export const evolveMemory: Evolvers<Team, MemoryEvents> = {
  'memory.written'(team, { agent, name, text }, { seq }) {
    const { notes } = memberOf(team, agent);
    if (text === '') notes.delete(name);
    else notes.set(name, { seq, text });
  },
};
