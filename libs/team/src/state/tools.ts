import type { Json } from '#lib/json';
import { Refusal } from '#lib/rules';
import type { TeamDecision } from '../team.js';
import { id, object, teamTool, text } from '../tools/tool.js';
import type { Turn } from '../turns/events.js';
import { seenKey, type StateEntry, type StateKey } from './events.js';
import { findEntry, MAX_KEY_LENGTH, remove, requireEntry, write } from './state.js';

interface Located {
  key: string;
  scope?: 'team' | 'thread';
}

const MOST_LISTED = 200;
const key = text(undefined, MAX_KEY_LENGTH);
const scope = {
  type: 'string',
  enum: ['team', 'thread'],
  description: 'thread: the key belongs to this thread alone.',
};

function locate(turn: Turn, args: Located): StateKey {
  return { key: args.key, thread: args.scope === 'thread' ? turn.chain.thread : undefined };
}

function show(d: TeamDecision, turn: Turn, { key, thread, version, value, by }: StateEntry): string {
  d.emit('state.shown', { key, thread, version, agent: turn.member.name }, turn.chain.id);
  return JSON.stringify({ key, version, by, value });
}

/** A model writes all the calls of a step before it has the result of any, so a read in this step does not count. */
function hasSeen({ member, chain, step }: Turn, entry: StateEntry): boolean {
  if (entry.writer === member.id && entry.writtenIn === chain.thread) return true;
  const seen = chain.seen.get(seenKey(member, entry));
  return seen?.version === entry.version && seen.seq < (step?.answer ?? 0);
}

export const stateRead = teamTool<Partial<Located>>({
  name: 'team_state_read',
  toolset: 'state',
  description: 'Read a key of the state that the team shares, or list the keys.',
  parameters: object([], { key, scope }),
  run(d, turn, { key, scope }) {
    if (key !== undefined) return { result: show(d, turn, requireEntry(d.state, locate(turn, { key, scope }))) };
    const keys = [];
    for (const entry of d.state.state.entries.values()) {
      if ((entry.thread ?? turn.chain.thread) !== turn.chain.thread) continue;
      if (keys.length === MOST_LISTED) return { result: JSON.stringify({ keys, more: true }) };
      keys.push({ key: entry.key, version: entry.version, scope: entry.thread && 'thread' });
    }
    return { result: JSON.stringify({ keys }) };
  },
});

export const stateWrite = teamTool<Located & { value: Json; expected_version?: number }>({
  name: 'team_state_write',
  toolset: 'state',
  description: 'Write a JSON value to the shared state. You can overwrite only a version that you have seen.',
  parameters: object(['key', 'value'], {
    key,
    value: { description: 'Any JSON value.' },
    expected_version: id('The version that you replace; 0 for a new key.'),
    scope,
  }),
  run(d, turn, args) {
    const at = locate(turn, args);
    const entry = findEntry(d.state, at);
    const expected = args.expected_version;
    if (entry && (expected === undefined ? !hasSeen(turn, entry) : expected !== entry.version)) {
      const current = show(d, turn, entry);
      return {
        status: 'error',
        result: `Not written: you had not seen this version. Merge and write again: ${current}`,
      };
    }
    if (!entry && expected) throw new Refusal('version_mismatch', 'Not written: the key does not exist any more.');
    return { result: `Written as version ${write(d, at, args.value, turn.member.name, turn.chain.id)}.` };
  },
});

export const stateDelete = teamTool<Located>({
  name: 'team_state_delete',
  toolset: 'state',
  description: 'Delete a key of the shared state that you were the last to write.',
  parameters: object(['key'], { key, scope }),
  run(d, turn, args) {
    const entry = requireEntry(d.state, locate(turn, args));
    if (entry.writer !== turn.member.id) {
      throw new Refusal(
        'forbidden',
        `${entry.by} wrote this key last. Only its last writer or a person can delete it.`,
      );
    }
    remove(d, entry, turn.member.name, turn.chain.id);
    return { result: 'Deleted.' };
  },
});
