import { isUint8Array } from 'node:util/types';
import type { BackupPage, BackupPlan, StreamCut } from '#lib/api';
import { listed, parseJson, type JsonObject } from '#lib/json';
import type { Store } from '#lib/log';
import { Refusal } from '#lib/rules';
import { CACHE_TABLES } from '../kinds.js';

/** Rebuilt after a restore, or about the processes that ran. The rows of `streams` travel in the plan. */
const LEFT_OUT = [...CACHE_TABLES, 'streams', 'versions', 'nodes', 'shards', 'migrations', 'uploads'];

const FIRST_PAGE = 8;
const LARGEST_PAGE = 1024;
const PAGE_CHARACTERS = 1024 * 1024;

/** Each table to back up with the columns of its key. The schema is asked, so a new table cannot be forgotten. */
export async function keptTables(store: Store): Promise<Map<string, string[]>> {
  const columns = await (store.dialect === 'sqlite'
    ? store.sql<{ tab: string; col: string }>`
        SELECT t.name AS tab, c.name AS col FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.pk > 0 ORDER BY t.name, c.pk`
    : store.sql<{ tab: string; col: string }>`
        SELECT k.table_name AS tab, k.column_name AS col FROM information_schema.key_column_usage k
        JOIN information_schema.table_constraints USING (constraint_schema, constraint_name)
        WHERE constraint_type = 'PRIMARY KEY' AND k.table_schema = current_schema()
        ORDER BY k.table_name, k.ordinal_position`);
  const tables = new Map<string, string[]>();
  for (const { tab, col } of columns) if (!LEFT_OUT.includes(tab)) tables.set(tab, [...(tables.get(tab) ?? []), col]);
  return tables;
}

export async function migrationsOf(store: Store): Promise<string[]> {
  return (await store.sql<{ name: string }>`SELECT name FROM migrations ORDER BY id`).map(({ name }) => name);
}

/** One statement reads where all logs stand, so a backup is of one instant however long the copying takes. */
export async function planBackup(store: Store, key: string): Promise<BackupPlan> {
  const streams = await store.sql<StreamCut>`
    SELECT s.id, s.kind, s.account, s.shard, s.name, c.last_seq AS seq, c.hash FROM streams s JOIN commits c
    ON c.stream = s.id AND c.first_seq = (SELECT max(first_seq) FROM commits WHERE stream = s.id) ORDER BY s.id`;
  // The logs come last: an erasure that took a blob from under the backup then shows in its log.
  const tables = [...(await keptTables(store)).keys()].filter((table) => table !== 'commits');
  return { key, migrations: await migrationsOf(store), tables: [...tables, 'commits'], streams };
}

function keyAfter(after: string, columns: number): unknown[] {
  const parsed = parseJson(Buffer.from(after, 'base64url').toString());
  if ('value' in parsed && Array.isArray(parsed.value) && parsed.value.length === columns) {
    if (parsed.value.every((part) => typeof part === 'string' || typeof part === 'number')) return parsed.value;
  }
  throw new Refusal('invalid', 'after must be the "next" of an earlier page.');
}

function asJson(row: Record<string, unknown>): JsonObject {
  const written = (value: unknown): unknown =>
    isUint8Array(value) ? { base64: Buffer.from(value).toString('base64') } : value;
  return Object.fromEntries(Object.entries(row).map(([column, value]) => [column, written(value)])) as JsonObject;
}

/** About a megabyte of a table's rows, in the order of its key. */
export async function readTable(store: Store, table: string, after: string | undefined): Promise<BackupPage> {
  const tables = await keptTables(store);
  const key = tables.get(table);
  if (!key)
    throw new Refusal('not_found', `A backup has no table ${JSON.stringify(table)}. Tables: ${listed(tables.keys())}.`);
  const [name, order] = [(): string => `"${table}"`, (): string => key.map((column) => `"${column}"`).join(', ')];
  const items: JsonObject[] = [];
  let last = after === undefined ? undefined : keyAfter(after, key.length);
  // A part of an attachment is a megabyte, and may follow many small blobs.
  const most = table === 'blobs' ? 2 : LARGEST_PAGE;
  for (let size = Math.min(FIRST_PAGE, most), characters = 0; characters < PAGE_CHARACTERS;) {
    const from = last;
    const rows = await (from
      ? store.sql<JsonObject>`SELECT * FROM ${name} WHERE (${order}) > (${() => from}) ORDER BY ${order} LIMIT ${size}`
      : store.sql<JsonObject>`SELECT * FROM ${name} ORDER BY ${order} LIMIT ${size}`);
    const page = rows.map(asJson);
    items.push(...page);
    if (rows.length < size) return { items, next: null };
    last = key.map((column) => rows.at(-1)?.[column]);
    const read = JSON.stringify(page).length;
    characters += read;
    size = Math.max(1, Math.min(most, size * 4, Math.floor((size * PAGE_CHARACTERS) / read)));
  }
  return { items, next: Buffer.from(JSON.stringify(last)).toString('base64url') };
}
