import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import Database from 'better-sqlite3';
import pg from 'pg';
import { DataSource, type EntityManager } from 'typeorm';
import { isJsonObject, type Json, type JsonObject } from '#lib/json';
import { ACTIVE, openStore, SchemaAhead, schemaOf, type StoreLocation } from '#lib/log';
import { Refusal } from '#lib/rules';
import { linesOf } from '../lines.js';
import { BACKUP_FORMAT, summaryOf, type BackupHeader, type BackupLine, type BackupSummary } from './backup.js';
import { Cut, type CommitRow } from './cut.js';
import { keptTables } from './tables.js';
import { FileCount, Unpacking } from './workspaces.js';

const ROWS_PER_INSERT = 200;

interface FilesTarget {
  /** False leaves the teams' files out. */
  files?: boolean;
  /** The folder that they go into. */
  workspaces?: string;
}

interface RestoreSummary extends BackupSummary {
  /** How many teams had a folder there already, which was left as it is. */
  kept: number;
}

function broken(why: string, cause?: unknown): Refusal {
  return new Refusal('invalid', `This is not a whole Muster backup: ${why}. Nothing was restored.`, undefined, {
    cause,
  });
}

function used(sign: string): Refusal {
  return new Refusal('conflict', `${sign}. Restore into a data folder or database that no server has used.`);
}

/** The header, then the rows. It ends without an error only if the file is whole. */
async function* recordsOf(input: Readable): AsyncGenerator<BackupHeader | BackupLine, undefined> {
  const sum = createHash('sha256');
  const unzipped = createGunzip();
  input.on('error', (error) => unzipped.destroy(error)).pipe(unzipped);
  let closing: string | undefined;
  try {
    for await (const { lines } of linesOf(unzipped)) {
      for (const line of lines) {
        const record = JSON.parse(line) as BackupHeader | BackupLine;
        if ('sha256' in record) closing = record.sha256;
        else {
          sum.update(`${line}\n`);
          yield record;
        }
      }
    }
  } catch (error) {
    throw broken((error as Error).message, error);
  }
  if (closing !== sum.digest('hex')) throw broken(closing ? 'it was changed' : 'its end is missing');
}

/** The only value of a column that is an object stands for bytes. */
function storable(value: Json | undefined): unknown {
  return isJsonObject(value) ? Buffer.from(value.base64 as string, 'base64') : value;
}

async function insert(manager: EntityManager, table: string, rows: JsonObject[]): Promise<void> {
  const { driver } = manager.dataSource;
  for (let at = 0; at < rows.length; at += ROWS_PER_INSERT) {
    const some = rows.slice(at, at + ROWS_PER_INSERT);
    const columns = Object.keys(some[0] ?? {});
    let parameter = 0;
    const tuples = some.map(() => `(${columns.map(() => driver.createParameter('', parameter++)).join()})`);
    await manager.query(
      `INSERT INTO ${driver.escape(table)} (${columns.map((column) => driver.escape(column)).join()}) VALUES ${tuples.join()}`,
      some.flatMap((row) => columns.map((column) => storable(row[column]))),
    );
  }
}

/** Creates the schema that the backup was made in, and gives the tables that it may fill. */
async function prepare(location: StoreLocation, { migrations }: BackupHeader): Promise<string[]> {
  if (!Array.isArray(migrations) || migrations.length === 0) throw broken('it names no schema');
  const schema = schemaOf(migrations);
  if (!schema) throw new Refusal('conflict', 'A newer Muster made this backup. Upgrade this one.');
  const store = await openStore(location, undefined, schema).catch((error: unknown) => {
    throw error instanceof SchemaAhead ? used('This store has a later schema than the backup') : error;
  });
  try {
    return [...(await keptTables(store)).keys()];
  } finally {
    await store.close();
  }
}

/**
 * Fills an empty store from a backup, in one transaction. The next server to start on it runs the migrations that have
 * come since, as on any store of that age, and rebuilds the read models.
 */
export async function restore(
  input: Readable,
  location: StoreLocation,
  { files = true, workspaces }: FilesTarget = {},
): Promise<RestoreSummary> {
  const records = recordsOf(input);
  const header = (await records.next()).value;
  if (!header || !('format' in header) || header.format !== BACKUP_FORMAT) throw broken('it does not begin like one');
  const tables = await prepare(location, header);
  const cut = new Cut(header.streams);
  const [count, unpacking] = [new FileCount(), new Unpacking(workspaces)];
  const data = new DataSource(
    'url' in location
      ? { type: 'postgres', driver: pg, url: location.url, installExtensions: false }
      : { type: 'better-sqlite3', driver: Database, database: location.file },
  );
  await data.initialize();
  try {
    return await data.transaction(async (manager) => {
      for (const table of ['streams', ...tables]) {
        const rows = await manager.query<unknown[]>(`SELECT 1 FROM ${data.driver.escape(table)} LIMIT 1`);
        if (rows.length > 0) throw used('This store is not empty');
      }
      const streams = header.streams.map(({ seq, hash, ...stream }) => ({ ...stream, due: ACTIVE, projected: 0 }));
      await insert(manager, 'streams', streams);
      for await (const record of records) {
        if ('files' in record) {
          const wanted = files ? record.files : [];
          count.note(wanted);
          for (const file of wanted) await unpacking.add(file);
          continue;
        }
        if (!('table' in record) || !tables.includes(record.table)) throw broken('it has a part that no backup has');
        const { table, rows } = record;
        await insert(
          manager,
          table,
          table === 'commits' ? rows.filter((row) => cut.admits(row as unknown as CommitRow)) : rows,
        );
      }
      return { ...summaryOf(header, cut, count), kept: await unpacking.putInPlace() };
    });
  } finally {
    await Promise.all([data.destroy(), unpacking.clear()]);
  }
}
