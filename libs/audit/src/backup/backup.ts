import { createHash } from 'node:crypto';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { BackupFile, BackupFiles, BackupPage, BackupPlan } from '#lib/api';
import type { JsonObject } from '#lib/json';
import { Cut, type CommitRow } from './cut.js';
import { FileCount } from './workspaces.js';

export const BACKUP_FORMAT = 'muster-backup/1';

/** A backup is gzipped JSON Lines: the header, rows and then files a page to a line, and the SHA-256 of all that. */
export type BackupHeader = BackupPlan & { format: string; time: string };
export type BackupLine = { table: string; rows: JsonObject[] } | { files: BackupFile[] } | { sha256: string };

/** A running server, or the store itself. */
export interface BackupSource {
  plan(): Promise<BackupPlan>;
  read(table: string, after: string | undefined): Promise<BackupPage>;
  /** Without it, the backup holds no workspaces. */
  files?: (after: string | undefined) => Promise<BackupFiles>;
}

export interface BackupSummary {
  time: string;
  /** The public key that follows from the secret of the installation that was backed up. */
  key: string;
  streams: number;
  events: number;
  damaged: string[];
  files: number;
  /** The files that went away, or could not be opened, when their turn came. */
  unreadable: string[];
}

export function summaryOf(
  { time, key, streams }: BackupHeader,
  cut: Cut,
  { files, unreadable }: FileCount,
): BackupSummary {
  const events = streams.reduce((sum, { seq }) => sum + seq, 0);
  return { time, key, streams: streams.length, events, damaged: cut.finish(), files, unreadable };
}

export async function writeBackup(source: BackupSource, output: Writable): Promise<BackupSummary> {
  const header: BackupHeader = { format: BACKUP_FORMAT, time: new Date().toISOString(), ...(await source.plan()) };
  const cut = new Cut(header.streams);
  const count = new FileCount();
  const sum = createHash('sha256');
  const line = (record: BackupHeader | BackupLine): string => {
    const text = `${JSON.stringify(record)}\n`;
    sum.update(text);
    return text;
  };
  async function* lines(): AsyncGenerator<string> {
    yield line(header);
    for (const table of header.tables) {
      for (let after: string | null | undefined; after !== null;) {
        const { items, next } = await source.read(table, after);
        const rows = table === 'commits' ? items.filter((row) => cut.admits(row as unknown as CommitRow)) : items;
        if (rows.length > 0) yield line({ table, rows });
        after = next;
      }
    }
    // A backup that lacks a part of some log must not get its closing line.
    cut.finish();
    // After the logs, so that every file and commit that they speak of is there.
    const streams = new Set(header.streams.map(({ id }) => id));
    for (let after: string | null | undefined; source.files && after !== null;) {
      const { items, next } = await source.files(after);
      const files = items.filter(({ path }) => streams.has(path.split('/')[0] ?? ''));
      count.note(files);
      if (files.length > 0) yield line({ files });
      after = next;
    }
    yield `${JSON.stringify({ sha256: sum.digest('hex') })}\n`;
  }
  await pipeline(lines, createGzip({ level: 1 }), output);
  return summaryOf(header, cut, count);
}
