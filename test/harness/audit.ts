import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { replay, rulesFor, StoredLog, verifyStored } from '#lib/audit';
import { openStore, StoreLocked } from '#lib/log';
import { atEnd } from './cleanup.js';

let excused = false;
/** The stores that were audited in this test from outside. A test has one Postgres, by however many URLs. */
const audited = new Set();
const keyOf = (location) => location.file ?? 'postgres';

beforeEach(() => {
  excused = false;
  audited.clear();
});

/** For a test that damages a log, or leaves its store unreachable, on purpose. It holds until that test ends. */
export function skipAudit() {
  excused = true;
}

/** Verifies and replays every log in an open store, and throws at the first that fails. */
export async function auditStore(store) {
  for (const { id, kind, name } of await store.sql`SELECT id, kind, name FROM streams`) {
    const log = await StoredLog.open(store, id);
    const { flaw } = await verifyStored(log);
    const replayed = flaw ? undefined : await replay(log, rulesFor(kind));
    if (replayed?.ok && replayed.folded === 0) continue;
    throw new Error(
      `The log of the ${kind} ${name ?? id} does not ${flaw ? 'verify' : 'replay'}. ` +
        `If the test means to cause that, call skipAudit().\n${JSON.stringify(flaw ?? replayed, null, 2)}`,
    );
  }
}

/** The same for `{ file }` or `{ url }`, for servers in other processes. A SQLite file must no longer be in use. */
export async function auditStoreAt(location) {
  const store = await openStore(location);
  audited.add(keyOf(location));
  await auditStore(store).finally(() => store.close());
}

/** A file that is in use has passed to another server, whose own audit then covers it. */
function unlessLocked(error) {
  if (!(error instanceof StoreLocked)) throw error;
}

/** Audits the store of a process with this environment when the test ends. Call it before the process is launched. */
export function auditProcessAtEnd({ MUSTER_DATABASE_URL: url, MUSTER_DATA: data }) {
  atEnd(async () => {
    const location = url ? { url } : { file: join(data, 'muster.db') };
    if (excused || audited.has(keyOf(location)) || (!url && !existsSync(location.file))) return;
    await auditStoreAt(location).catch(unlessLocked);
  });
}

/** Runs on every in-process server when its test ends, before it is closed. */
export async function auditAtEnd(server) {
  if (excused) return;
  const { store } = server.muster.parts;
  if (await store.sql`SELECT 1`.then(Boolean, () => false)) return auditStore(store);
  await auditStoreAt(server.config.store).catch(unlessLocked);
}
