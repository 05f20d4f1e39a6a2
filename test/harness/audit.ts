import { replay, rulesFor, StoredLog, verifyStored } from '#lib/audit';
import { openStore, StoreLocked } from '#lib/log';

let excused = false;

beforeEach(() => {
  excused = false;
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
    const { parting } = flaw ? {} : await replay(log, rulesFor(kind));
    if (!flaw && !parting) continue;
    throw new Error(
      `The log of the ${kind} ${name ?? id} does not ${flaw ? 'verify' : 'replay'}. ` +
        `If the test means to cause that, call skipAudit().\n${JSON.stringify(flaw ?? parting, null, 2)}`,
    );
  }
}

/** The same for `{ file }` or `{ url }`, for servers in other processes. A SQLite file must no longer be in use. */
export async function auditStoreAt(location) {
  const store = await openStore(location);
  await auditStore(store).finally(() => store.close());
}

/** Runs on every in-process server when its test ends, before it is closed. */
export async function auditAtEnd(server) {
  if (excused) return;
  const { store } = server.muster.parts;
  if (await store.sql`SELECT 1`.then(Boolean, () => false)) return auditStore(store);
  // A closed server's file may have passed to another server, whose own audit then covers it.
  await auditStoreAt(server.config.store).catch((error) => {
    if (!(error instanceof StoreLocked)) throw error;
  });
}
