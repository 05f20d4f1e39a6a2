import { byteLength, type Json } from '#lib/json';
import { known, type Evolvers, type Seq } from '#lib/rules';
import { chainOf } from '../chains/events.js';
import { findMember, memberOf } from '../roster/members.js';
import type { Member, Team } from '../team.js';

/** With a thread, the key belongs to that thread alone. */
export interface StateKey {
  key: string;
  thread?: string;
}

export interface StateEntry extends StateKey {
  version: number;
  value: Json;
  /** The event that made the key, or made it again after a delete. */
  since: Seq;
  bytes: number;
  by: string;
  /** The ID of the agent that wrote this version, and the thread that it was in. */
  writer: Seq | undefined;
  writtenIn: string | undefined;
}

export interface SharedState {
  /** In the order of `since`. */
  entries: Map<string, StateEntry>;
  /** The last version of each deleted key, so that the next one follows on. */
  deleted: Map<string, number>;
  bytes: number;
}

export interface StateInputs {
  'state_write.requested': StateKey & { value: Json; expected_version?: number };
  'state_delete.requested': StateKey & { expected_version?: number };
}

export interface StateEvents extends StateInputs {
  /** Without `thread`, the key is the whole team's. */
  'state.written': StateKey & { version: number; value: Json; by: string };
  'state.deleted': StateKey & { version: number; by: string };
  /** The agent has now seen this version, and may overwrite it. */
  'state.shown': StateKey & { version: number; agent: string };
}

export function entryKey({ key, thread = '' }: StateKey): string {
  return `${thread.length}:${thread}${key}`;
}

export function seenKey(member: Member, key: StateKey): string {
  return `${member.id} ${entryKey(key)}`;
}

export function nextVersion({ state }: Team, key: StateKey): number {
  const id = entryKey(key);
  return (state.entries.get(id)?.version ?? state.deleted.get(id) ?? 0) + 1;
}

export function sizeOf(value: Json): number {
  return byteLength(JSON.stringify(value));
}

export const evolveState: Evolvers<Team, StateEvents> = {
  'state_write.requested': () => undefined,
  'state_delete.requested': () => undefined,
  'state.written'(team, data, event) {
    const { state } = team;
    const { key, thread, version, value, by } = data;
    const id = entryKey(data);
    const old = state.entries.get(id);
    const since = old?.since ?? event.seq;
    const bytes = sizeOf(value);
    const writer = findMember(team, by)?.id;
    const writtenIn = team.chains.get(event.chain ?? 0)?.thread;
    state.entries.set(id, { key, thread, version, value, since, bytes, by, writer, writtenIn });
    state.bytes += bytes - (old?.bytes ?? 0);
    if (!old) state.deleted.delete(id);
  },
  'state.deleted'({ state }, data) {
    const id = entryKey(data);
    const { bytes, version } = known(state.entries.get(id), 'state key');
    state.bytes -= bytes;
    state.entries.delete(id);
    state.deleted.set(id, version);
  },
  'state.shown'(team, data, event) {
    const { seen } = chainOf(team, event);
    const key = seenKey(memberOf(team, data.agent), data);
    if (seen.get(key)?.version !== data.version) seen.set(key, { version: data.version, seq: event.seq });
  },
};
