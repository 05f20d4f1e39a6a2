import { encode, origin, sealLines, type Commit, type Store } from '#lib/log';
import { isRefusal } from '#lib/rules';
import type { Runtime } from '#lib/runtime';
import { teamRules, type TeamEvent, type TeamInputs } from '#lib/team';
import type { Target } from './fork.js';
import { eventAt } from './log.js';
import { dropCaches } from './rebuild.js';
import { StoredLog } from './stored-log.js';

type Erasure = TeamInputs['team.erased'];

/** The records of earlier erasures, with which a log begins. They outlast later ones. */
async function earlierRecords(log: StoredLog): Promise<TeamEvent<'team.erased'>[]> {
  const records: TeamEvent<'team.erased'>[] = [];
  while (records.length < (await log.last())) {
    const event = await eventAt(log, records.length + 1).catch((error: unknown) => {
      if (!isRefusal(error, 'damaged')) throw error;
    });
    if (event?.type !== 'team.erased') break;
    records.push(event);
  }
  return records;
}

/** One statement empties every commit and writes the new one, so the log is never gone without its record. */
async function replaceLog(store: Store, stream: string, { last_seq, hash, marks, events }: Commit): Promise<void> {
  const emptied = `${stream}/erased`;
  await store.sql`DELETE FROM commits WHERE stream = ${emptied}`;
  // The first commit of a damaged log may be missing.
  const [first] = await store.sql<{ seq: number }>`SELECT min(first_seq) AS seq FROM commits WHERE stream = ${stream}`;
  await store.sql`
    UPDATE commits SET last_seq = ${last_seq}, hash = ${hash}, marks = ${marks},
      first_seq = CASE first_seq WHEN ${first?.seq} THEN 1 ELSE first_seq END,
      stream = CASE first_seq WHEN ${first?.seq} THEN stream ELSE ${emptied} END,
      events = CASE first_seq WHEN ${first?.seq} THEN ${events} ELSE substr(events, 1, 0) END
    WHERE stream = ${stream}`;
  await store.sql`DELETE FROM commits WHERE stream = ${emptied}`;
}

/** SQLite leaves what was deleted, now or long ago, readable in its free pages and in its write-ahead log. */
async function rewriteFile(store: Store): Promise<void> {
  await store.sql`VACUUM`;
  await store.sql`PRAGMA wal_checkpoint(TRUNCATE)`;
}

/** Aborts the team's work and destroys all that is stored of it. Erasing again finishes one that was interrupted. */
export function erase(runtime: Runtime, { stream, name, actor }: Target): Promise<Erasure> {
  const { store, clock } = runtime.facilities;
  return runtime.offline(stream, async () => {
    const records = await earlierRecords(await StoredLog.open(store, stream.id));
    const [last] = await store.sql<Omit<Erasure, 'name'>>`
        SELECT last_seq AS events, hash FROM commits WHERE stream = ${stream.id} ORDER BY first_seq DESC LIMIT 1`;
    await dropCaches(runtime, stream);
    if (last && last.events > records.length) {
      const team = teamRules.initial();
      for (const record of records) teamRules.evolve(team, record);
      const added = teamRules.decide(team, { type: 'team.erased', actor, data: { name, ...last } }, clock.now());
      records.push(...(added as typeof records));
      await replaceLog(store, stream.id, sealLines(origin(stream.id), records.map(encode)));
    }
    await store.sql`DELETE FROM blobs WHERE owner = ${stream.id}`;
    // An upload outlives its use for a while, in case the request is sent again.
    await store.sql`DELETE FROM uploads WHERE account = ${stream.account} AND used = 1`;
    await store.sql`UPDATE streams SET name = NULL, due = NULL WHERE id = ${stream.id}`;
    if (store.dialect === 'sqlite') await rewriteFile(store);
    // Damage may have left no commit to put a record in.
    return records.at(-1)?.data ?? { name, events: 0, hash: origin(stream.id).hash };
  });
}
