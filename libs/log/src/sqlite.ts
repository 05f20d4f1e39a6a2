import Database from 'better-sqlite3';
import { DataSource } from 'typeorm';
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
import type { StreamRef } from './streams.js';

/** Another process holds the database file. */
export class StoreLocked extends Error {
  override readonly name = 'StoreLocked';
}

export async function openSqlite(file: string, migrations: Migrations): Promise<Store> {
  let connection: Database.Database | undefined;
  const data = new DataSource({
    type: 'better-sqlite3',
    driver: Database,
    database: file,
    timeout: 0,
    migrations,
    prepareDatabase(db: Database.Database): void {
      connection = db;
      // The system releases this lock when the process dies, so no stale lock file is ever left.
      db.pragma('locking_mode = EXCLUSIVE');
      db.pragma('page_size = 8192');
      db.pragma('journal_mode = WAL');
      db.pragma('synchronous = FULL');
      db.pragma('secure_delete = FAST');
      db.exec('BEGIN EXCLUSIVE; COMMIT');
    },
  });
  try {
    await data.initialize();
    await migrate(data);
  } catch (error) {
    connection?.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new StoreLocked(`Another Muster process is using ${file}.`, { cause: error });
  }
  return sqliteStore(data, connection as Database.Database);
}

function classify(error: unknown): never {
  throw /^SQLITE_(ERROR|CONSTRAINT)/.test(String((error as { code?: string }).code)) ? error : storeDown(error);
}

/** TypeORM answers a statement that gives no rows with the ID of the last one that was inserted. */
function rowsOf(result: never[] | number): never[] {
  return Array.isArray(result) ? result : [];
}

/** There is one connection, so each transaction runs from start to end without yielding. */
function sqliteStore(data: DataSource, db: Database.Database): Store {
  const addCommit = db.prepare('INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING');
  const addBlob = db.prepare('INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT DO NOTHING');
  const list = db.prepare(
    'INSERT INTO streams VALUES (?, ?, ?, ?, ?, ?, 0) ON CONFLICT (id) DO UPDATE SET name = excluded.name, due = excluded.due',
  );
  const epochOf = db.prepare('SELECT epoch FROM shards WHERE id = ?').pluck();
  const moveCheckpoint = db.prepare('UPDATE streams SET projected = ? WHERE id = ? AND projected = ?');
  const upserts = new Map<ReadTable, Database.Statement>();

  function upsertInto(table: ReadTable): Database.Statement {
    const columns = columnsOf(table);
    const values = columns.map(() => '?').join(', ');
    const statement =
      upserts.get(table) ??
      db.prepare(`INSERT INTO ${table.name} (${columns.join(', ')}) VALUES (${values}) ${onConflict(table)}`);
    upserts.set(table, statement);
    return statement;
  }

  function holds({ shard }: StreamRef, epoch: number | undefined): boolean {
    return epoch === undefined || epochOf.get(shard) === epoch;
  }

  function appendOne({ stream, epoch, commit: c, listing, blobs = [] }: Append): boolean {
    if (!holds(stream, epoch)) return false;
    if (c && !addCommit.run(stream.id, c.first_seq, c.last_seq, c.format, c.hash, c.marks, c.events).changes)
      return false;
    if (listing) list.run(stream.id, stream.kind, stream.account, stream.shard, listing.name, listing.due);
    for (const blob of blobs) addBlob.run(blob.owner, blob.digest, blob.content);
    return true;
  }

  function projectOne({ stream, from, to, rows, cleared }: Projected): boolean {
    if (!moveCheckpoint.run(to, stream, from).changes) return false;
    if (cleared) db.prepare(`DELETE FROM ${cleared.name} WHERE stream = ?`).run(stream);
    for (const [table, values] of rows) {
      const [upsert, columns] = [upsertInto(table), columnsOf(table)];
      for (const row of values) upsert.run(columns.map((column) => row[column] ?? null));
    }
    return true;
  }

  const append = db.transaction((all: Append[]) => new Set(all.filter(appendOne).map(({ stream }) => stream.id)));
  const project = db.transaction((all: Projected[]) => new Set(all.filter(projectOne).map(({ stream }) => stream)));
  const clear = db.transaction((...[stream, epoch, tables]: Parameters<Store['clear']>) => {
    if (!holds(stream, epoch)) return false;
    for (const table of tables) db.prepare(`DELETE FROM ${table} WHERE stream = ?`).run(stream.id);
    db.prepare('UPDATE streams SET projected = 0, due = ? WHERE id = ?').run(ACTIVE, stream.id);
    return true;
  });
  const sql: Store['sql'] = (strings, ...values) => data.sql<never[]>(strings, ...values).then(rowsOf, classify);
  return {
    dialect: 'sqlite',
    writers: 1,
    sql,
    urgentSql: sql,
    append: (appends) => Promise.resolve(appends).then(append),
    project: (batches) => Promise.resolve(batches).then(project),
    clear: (...what) => Promise.resolve().then(() => clear(...what)),
    close: () => data.destroy(),
  };
}
