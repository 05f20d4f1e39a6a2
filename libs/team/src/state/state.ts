import type { Json } from '#lib/json';
import { Refusal, type Seq } from '#lib/rules';
import { cap, requireRealTeam } from '../roster/members.js';
import { USER } from '../roster/names.js';
import type { Team, TeamDecision } from '../team.js';
import { entryKey, nextVersion, sizeOf, type StateEntry, type StateInputs, type StateKey } from './events.js';

export const MAX_KEY_LENGTH = 256;

export function findEntry(team: Team, key: StateKey): StateEntry | undefined {
  return team.state.entries.get(entryKey(key));
}

export function requireEntry(team: Team, key: StateKey): StateEntry {
  requireRealTeam(team, 'team state');
  const entry = findEntry(team, key);
  if (entry) return entry;
  const where = key.thread === undefined ? team.settings.name : `thread ${JSON.stringify(key.thread)}`;
  throw new Refusal('not_found', `No state key ${JSON.stringify(key.key)} in ${where}.`);
}

function requireUnreserved({ policy: { reservedKeys } }: Team, { key }: StateKey): void {
  if (reservedKeys && key.startsWith(reservedKeys.prefix)) throw new Refusal('forbidden', reservedKeys.instead);
}

export function write(d: TeamDecision, at: StateKey, value: Json, by: string, chain: Seq | null): number {
  const team = d.state;
  requireUnreserved(team, at);
  const old = findEntry(team, at);
  const bytes = sizeOf(value);
  if (at.key === '.' || at.key === '..')
    throw new Refusal('invalid', `"${at.key}" cannot be put in a URL, or be a key.`);
  if (bytes > cap(team, 'state_value_bytes')) {
    throw new Refusal(
      'over_limit',
      `The value has ${bytes} bytes, and the limit is ${cap(team, 'state_value_bytes')}.`,
    );
  }
  if (team.state.bytes + bytes - (old?.bytes ?? 0) > cap(team, 'state_bytes')) {
    throw new Refusal('over_limit', `A team's state holds ${cap(team, 'state_bytes')} bytes. Delete a key first.`);
  }
  if (!old && team.state.entries.size >= cap(team, 'state_keys')) {
    throw new Refusal('over_limit', `A team's state holds ${cap(team, 'state_keys')} keys. Delete one first.`);
  }
  const version = nextVersion(team, at);
  d.emit('state.written', { key: at.key, thread: at.thread, version, value, by }, chain);
  return version;
}

export function remove(d: TeamDecision, { key, thread, version }: StateEntry, by: string, chain: Seq | null): void {
  requireUnreserved(d.state, { key });
  d.emit('state.deleted', { key, thread, version, by }, chain);
}

/** Version 0 stands for a key that does not exist. */
function requireVersion(team: Team, key: StateKey, expected: number | undefined): void {
  const entry = findEntry(team, key);
  const version = entry?.version ?? 0;
  if (expected === undefined || expected === version) return;
  const found = entry ? `is at version ${version}` : 'does not exist';
  const message = `${JSON.stringify(key.key)} ${found}, and you expected version ${expected}. Read it and try again.`;
  throw new Refusal('version_mismatch', message, { version, value: entry?.value });
}

export function writeForPerson(d: TeamDecision, request: StateInputs['state_write.requested']): void {
  requireRealTeam(d.state, 'team state');
  requireVersion(d.state, request, request.expected_version);
  write(d, request, request.value, USER, null);
}

export function deleteForPerson(d: TeamDecision, request: StateInputs['state_delete.requested']): void {
  const entry = requireEntry(d.state, request);
  requireVersion(d.state, request, request.expected_version);
  remove(d, entry, USER, null);
}
