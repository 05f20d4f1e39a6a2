import { listed } from '#lib/json';
import { Refusal } from '#lib/rules';
import { object, teamTool, text } from '../tools/tool.js';
import { fitInMemory, LONGEST_NOTE_NAME, MEMORY_LIMIT, notesWith } from './notes.js';

export const memoryRead = teamTool<{ name?: string }>({
  name: 'memory_read',
  toolset: 'memory',
  description: 'Read one of your private notes, or list their names.',
  parameters: object([], { name: text() }),
  run(_, { member: { notes } }, { name }) {
    if (name === undefined) return { result: JSON.stringify([...notes.keys()]) };
    const note = notes.get(name);
    if (!note) throw new Refusal('not_found', `No note ${JSON.stringify(name)}. Your notes: ${listed(notes.keys())}.`);
    return { result: note.text };
  },
});

export const memoryWrite = teamTool<{ name: string; text: string }>({
  name: 'memory_write',
  toolset: 'memory',
  description: 'Keep a private note that you will see in all your conversations. An empty text deletes it.',
  parameters: object(['name', 'text'], { name: text(undefined, LONGEST_NOTE_NAME), text: { type: 'string' } }),
  run(d, { member, chain }, note) {
    if (!fitInMemory(notesWith(member, note)))
      throw new Refusal('over_limit', `Your memory holds ${MEMORY_LIMIT}. Shorten or delete a note first.`);
    d.emit('memory.written', { agent: member.name, name: note.name, text: note.text }, chain.id);
    return { result: note.text === '' ? 'Deleted.' : 'Saved.' };
  },
});
