import pg from 'pg';
import { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { buildSqlTag } from 'typeorm/util/SqlTagUtils.js';
import { Refusal } from '#lib/rules';
import {
  ACTIVE,
  columnsOf,
  migrate,
  onConflict,
  storeDown,
  type Append,
  type Migrations,
  type Projected,
  type ReadTable,
  type Store,
} from './store.js';

const MIGRATION_LOCK = 0x6d757374;
/** A database that has gone without closing its connections would otherwise be waited for without end. */
const PATIENCE = 20_000;
/** They and the projector have connections of their own, so that a commit never queues behind reads. */
const WRITERS = 2;

/**
 * Each write is one statement, never an open transaction, so a node that freezes holds no lock. Taking over a shard
 * waits for the appends that share its row, and every later append finds the epoch changed.
 * The events travel as one run of bytes, which spares both sides any quoting.
 */
const OFFER = `
  WITH held AS (SELECT id, epoch FROM shards WHERE id = ANY ($3::bigint[]) ORDER BY id FOR SHARE),
  offered AS (
    SELECT * FROM json_to_recordset($1::json) AS a(
      stream text, shard bigint, epoch bigint, listing json, blobs json,
      first_seq bigint, last_seq bigint, format bigint, hash text, marks text, start int, bytes int)
    WHERE a.epoch IS NULL OR (a.shard, a.epoch) IN (SELECT id, epoch FROM held))`;

const COMMIT = `
  INSERT INTO commits SELECT stream, first_seq, last_seq, format, hash, marks, substr($2::bytea, start, bytes)
  FROM offered WHERE first_seq IS NOT NULL ON CONFLICT DO NOTHING RETURNING stream`;

/** Most appends are only events, and Postgres prepares each table of a statement for writing whether or not it is. */
const APPEND_EVENTS = { name: 'append_events', text: `${OFFER} ${COMMIT}` };

const APPEND = {
  name: 'append',
  text: `${OFFER}, committed AS (${COMMIT}),
  taken AS (
    SELECT stream, shard, listing, blobs FROM offered WHERE first_seq IS NULL OR stream IN (SELECT stream FROM committed)),
  listings AS (
    INSERT INTO streams SELECT stream, l.kind, l.account, shard, l.name, l.due, 0
    FROM taken, json_to_record(listing) AS l(kind text, account text, name text, due bigint) WHERE listing IS NOT NULL
    ON CONFLICT (id) DO UPDATE SET name = excluded.name, due = excluded.due),
  contents AS (
    INSERT INTO blobs SELECT b.* FROM taken, json_populate_recordset(NULL::blobs, taken.blobs) b
    WHERE taken.blobs IS NOT NULL ORDER BY b.owner, b.digest ON CONFLICT DO NOTHING)
  SELECT stream FROM taken`,
};

export async function openPostgres(
  url: string,
  migrations: Migrations,
  onError: (error: unknown) => void,
): Promise<Store> {
  const data = new DataSource({
    type: 'postgres',
    driver: pg,
    url,
    migrations,
    parseInt8: true,
    applicationName: 'muster',
    installExtensions: false,
    connectTimeoutMS: 5000,
    poolErrorHandler: onError,
    extra: { keepAlive: true, onConnect: requireDurableCommits },
  });
  await data.initialize().catch((cause: Error & { code?: string }) => {
    throw new Refusal(
      'unavailable',
      `Could not connect to Postgres: ${cause.message || cause.code}. Check MUSTER_DATABASE_URL.`,
      undefined,
      { cause },
    );
  });
  try {
    // Pods that start together take turns: the lock lasts as long as this transaction, on a connection of its own.
    await data.transaction(async (guard) => {
      await guard.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
      await migrate(data);
    });
  } catch (error) {
    await data.destroy();
    throw error;
  }
  const reading = (data.driver as PostgresDriver).master as pg.Pool;
  const apart = (max: number): pg.Pool =>
    new pg.Pool({ ...reading.options, password: reading.options.password, max }).on('error', onError);
  const [writing, leasing] = [apart(WRITERS + 1), apart(1)];
  const query = async <Row>(pool: pg.Pool, config: pg.QueryConfig): Promise<Row[]> => {
    const limited = { query_timeout: PATIENCE, ...config };
    return (await pool.query(limited)).rows as Row[];
  };
  const write = async (config: pg.QueryConfig): Promise<Set<string>> =>
    new Set((await query<{ stream: string }>(writing, config)).map((row) => row.stream));
  const sqlOn =
    (pool: pg.Pool): Store['sql'] =>
    <Row>(strings: TemplateStringsArray, ...expressions: unknown[]) => {
      const { query: text, parameters: values } = buildSqlTag({ driver: data.driver, strings, expressions });
      return query<Row>(pool, { text, values }).catch(classify);
    };
  return {
    dialect: 'postgres',
    writers: WRITERS,
    sql: sqlOn(reading),
    urgentSql: sqlOn(leasing),
    append: (appends) => write(appendQuery(appends)),
    project: (batches) => write(projectQuery(batches)),
    clear: async (...what) => (await write(clearQuery(...what))).size > 0,
    close: async () => void (await Promise.all([data.destroy(), writing.end(), leasing.end()])),
  };
}

/** A server that is set to acknowledge commits before they are on disk must not do so for the log. */
async function requireDurableCommits(client: pg.ClientBase): Promise<void> {
  await client.query(
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
  );
}

/** Anything but a fault in the statement or its data (SQLSTATE classes 22, 23 and 42) may pass. */
function classify(error: unknown): never {
  throw /^(22|23|42)/.test(String((error as { code?: string }).code)) ? error : storeDown(error);
}

function appendQuery(appends: Append[]): pg.QueryConfig {
  let end = 1;
  const rows = appends.map(({ stream: { id, kind, account, shard }, epoch, commit, listing, blobs }) => {
    const [start, bytes] = [end, commit?.events.length ?? 0];
    end += bytes;
    return {
      stream: id,
      shard,
      epoch,
      listing: listing && { kind, account, name: listing.name, due: listing.due },
      blobs,
      first_seq: commit?.first_seq,
      last_seq: commit?.last_seq,
      format: commit?.format,
      hash: commit?.hash,
      marks: commit?.marks,
      start,
      bytes,
    };
  });
  const events = Buffer.concat(appends.flatMap(({ commit }) => commit?.events ?? []));
  const shards = `{${[...new Set(rows.map(({ shard }) => shard))].join()}}`;
  const { name, text } = appends.every(({ commit, listing, blobs }) => commit && !listing && !blobs)
    ? APPEND_EVENTS
    : APPEND;
  return { name, text, values: [JSON.stringify(rows), events, shards] };
}

/** The deletions would miss the rows of a batch that lands while this waits, so then the checkpoint does not match. */
function clearQuery(...[stream, epoch, tables]: Parameters<Store['clear']>): pg.QueryConfig {
  const clear = (table: string): string => `, clear_${table} AS (DELETE FROM ${table} WHERE stream IN (TABLE reset))`;
  const text = `
    WITH held AS (SELECT epoch FROM shards WHERE id = $2 FOR SHARE),
    reset AS (
      UPDATE streams SET projected = 0, due = ${ACTIVE}
      WHERE id = $1 AND projected = (SELECT projected FROM streams WHERE id = $1) AND ($3::bigint IS NULL OR $3 IN (TABLE held))
      RETURNING id)
    ${tables.map(clear).join('')}
    SELECT $1 AS stream WHERE EXISTS (TABLE reset) OR NOT EXISTS (SELECT FROM streams WHERE id = $1)`;
  return { text, values: [stream.id, stream.shard, epoch ?? null] };
}

function projectQuery(batches: Projected[]): pg.QueryConfig {
  const tables = [...new Set(batches.flatMap(({ rows }) => [...rows.keys()]))];
  const write = (table: ReadTable, index: number): string => {
    const columns = columnsOf(table).join(', ');
    return `, write_${index} AS (
      INSERT INTO ${table.name} (${columns}) SELECT ${columns} FROM json_populate_recordset(NULL::${table.name}, $${index + 2}::json)
      WHERE stream IN (SELECT stream FROM moved) ${onConflict(table)})`;
  };
  const clear = (table: string): string => `, clear_${table} AS (
      DELETE FROM ${table} WHERE stream IN (SELECT stream FROM moved WHERE cleared = '${table}'))`;
  const text = `
    WITH moved AS (
      UPDATE streams SET projected = b.to FROM json_to_recordset($1::json) AS b(stream text, "from" bigint, "to" bigint, cleared text)
      WHERE id = b.stream AND id = ANY ($${tables.length + 2}::text[]) AND projected = b.from RETURNING b.stream, b.cleared)
    ${tables.map(write).join('')}${[...new Set(batches.flatMap(({ cleared }) => cleared?.name ?? []))].map(clear).join('')}
    SELECT stream FROM moved`;
  const checkpoints = batches.map(({ stream, from, to, cleared }) => ({ stream, from, to, cleared: cleared?.name }));
  const rows = tables.map((table) => batches.flatMap((batch) => batch.rows.get(table) ?? []));
  // The planner takes any record set for 100 rows, and without this list would scan all streams.
  const streams = batches.map(({ stream }) => stream);
  return { text, values: [...[checkpoints, ...rows].map((value) => JSON.stringify(value)), streams] };
}
