import type { DataSource, MigrationInterface } from 'typeorm';
import { Refusal, type Instant, type Seq } from '#lib/rules';
import type { Commit } from './format.js';
import type { StreamRef } from './streams.js';

/** Text named by its digest. Its owner is a stream, or `SHARED` for Muster's own words. */
export interface Blob {
  owner: string;
  digest: string;
  content: string;
}

export const SHARED = '';

/** A `due` that means "a host has this loaded": if the host dies, its successor must look at the stream. */
export const ACTIVE = 0;

/** What one stream adds to a commit. All of it is stored, or none. */
export interface Append {
  stream: StreamRef;
  /** The epoch of the shard's lease, where there are leases. */
  epoch?: number;
  commit?: Commit;
  /** The stream's row, when that changes. */
  listing?: { name: string | null; due: Instant | null };
  blobs?: Blob[];
}

/** A read model's table. Its rows are keyed by `stream` and the `key` columns. */
export interface ReadTable {
  name: string;
  key: string[];
  /** A null leaves the stored value as it is. */
  set?: string[];
  /** Added to the stored value. */
  add?: string[];
}

export type Row = Record<string, string | number | null>;

/** What events `from` + 1 to `to` of a stream do to the read models. No two rows of a table have the same key. */
export interface Projected {
  stream: string;
  from: Seq;
  to: Seq;
  rows: Map<ReadTable, Row[]>;
  /** A table that loses all of the stream's rows. The batch has none for it. */
  cleared?: ReadTable;
}

export interface Store {
  readonly dialect: 'sqlite' | 'postgres';
  /** How many appends may be under way at once. */
  readonly writers: number;
  /** Runs one statement, in SQL that both dialects take. Values become parameters; `${() => list}` becomes a list. */
  sql<T = never>(strings: TemplateStringsArray, ...values: unknown[]): Promise<T[]>;
  /** The same, on a connection that is kept for leases, so that no flood of reads can make one lapse. */
  urgentSql: Store['sql'];
  /** Appends durably, and returns the streams that were taken: not one that has moved on or whose lease has. */
  append(appends: Append[]): Promise<Set<string>>;
  /** Moves checkpoints together with their rows, and returns the streams whose checkpoint was at `from`. */
  project(batches: Projected[]): Promise<Set<string>>;
  /**
   * Deletes the stream's rows of these tables, resets its checkpoint and marks it active, all or nothing. False if its
   * lease or its checkpoint has moved on meanwhile.
   */
  clear(stream: StreamRef, epoch: number | undefined, tables: string[]): Promise<boolean>;
  close(): Promise<void>;
}

export function storeDown(cause: unknown): Refusal {
  return new Refusal('unavailable', 'The store cannot be reached, or is full. Try again.', undefined, { cause });
}

export function columnsOf({ key, set = [], add = [] }: ReadTable): string[] {
  return ['stream', ...key, ...set, ...add];
}

export function onConflict({ name, key, set = [], add = [] }: ReadTable): string {
  const updates = [
    ...set.map((column) => `${column} = coalesce(excluded.${column}, ${name}.${column})`),
    ...add.map((column) => `${column} = ${name}.${column} + excluded.${column}`),
  ];
  return `ON CONFLICT (stream, ${key.join(', ')}) DO UPDATE SET ${updates.join(', ')}`;
}

export type Migrations = (new () => MigrationInterface)[];

/** The database has been through a migration that is not among those that it was opened with. */
export class SchemaAhead extends Error {}

/** Runs the migrations that are due, and refuses a database that a later version has already changed. */
export async function migrate(data: DataSource): Promise<void> {
  await data.runMigrations({ transaction: 'all' });
  const ours = new Set(data.migrations.map((migration) => migration.constructor.name));
  const applied = await data.query<{ name: string }[]>('SELECT name FROM migrations');
  const foreign = applied.find(({ name }) => !ours.has(name));
  if (foreign) throw new SchemaAhead(`A newer Muster has migrated this database (${foreign.name}). Upgrade this one.`);
}
