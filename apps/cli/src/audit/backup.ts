import { createReadStream, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import type { Command } from 'commander';
import { planBackup, readFiles, readTable, restore, Signer, writeBackup, type BackupSummary } from '#lib/audit';
import { openStore, StoreLocked, type StoreLocation } from '#lib/log';
import { Workspaces } from '#lib/service';
import { dataFolder, FILES } from '../../../server/src/data-folder.js';
import { withClient } from '../connection.js';
import { Failure, UsageError } from '../failure.js';
import { saveWhole } from '../files/saving.js';
import { count, jsonText, oneLine, paint, show, wantsJson, warn } from '../output.js';
import { moment } from './timeline.js';

/** The store and workspaces that a server would use here, and the public key that follows from its secret, if it has one yet. */
function installation(command: Command): {
  location: StoreLocation;
  key: string | undefined;
  workspaces: string | undefined;
} {
  const { MUSTER_DATABASE_URL: url, MUSTER_SECRET } = process.env;
  const folder = dataFolder(command.optsWithGlobals<{ data?: string }>().data, process.env);
  const saved = join(folder, FILES.secret);
  const secret = MUSTER_SECRET || (!url && existsSync(saved) && readFileSync(saved, 'utf8').trim());
  const location = url ? { url } : { file: join(folder, FILES.database) };
  return {
    location,
    workspaces: new Workspaces({ env: process.env, data: url ? undefined : folder, store: location }).root,
    key: secret ? new Signer(secret).publicKey : undefined,
  };
}

/** It reads the store itself where it can: a server started for the purpose would also set the teams to work. */
async function copy(command: Command, output: Writable, withFiles: boolean): Promise<BackupSummary> {
  const throughServer = (): Promise<BackupSummary> =>
    withClient(command, (client) =>
      writeBackup(
        {
          plan: () => client.call('backup.plan', {}),
          read: (table, after) => client.call('backup.read', { table, after }),
          files: withFiles ? (after) => client.call('backup.files', { after }) : undefined,
        },
        output,
      ),
    );
  if (process.env.MUSTER_URL) return throughServer();
  const { location, key = '', workspaces } = installation(command);
  if ('file' in location && !existsSync(location.file))
    throw new Failure(`There is no store in ${dirname(location.file)}. Name its folder with --data.`);
  const store = await openStore(location).catch((error: unknown) => {
    if (!(error instanceof StoreLocked)) throw error;
  });
  if (!store) return throughServer();
  if (withFiles && !workspaces) warn("MUSTER_WORKSPACES is not set here, so the backup has none of the teams' files.");
  return writeBackup(
    {
      plan: () => planBackup(store, key),
      read: (table, after) => readTable(store, table, after),
      files: withFiles ? (after) => readFiles(workspaces, after) : undefined,
    },
    output,
  ).finally(() => store.close());
}

function contents({ streams, events, time, damaged, files, unreadable }: BackupSummary): string {
  for (const flaw of damaged) warn(`Copied as it is: ${flaw}`);
  for (const path of unreadable) warn(`Could not be read: ${path}`);
  return `${count(streams, 'log')} with ${count(events, 'event')} as of ${moment(time)}, and ${count(files, 'file')}`;
}

export async function backUp(
  command: Command,
  path: string,
  { force, files }: { force?: boolean; files: boolean },
): Promise<void> {
  const isPiped = path === '-';
  if (isPiped && process.stdout.isTTY) throw new UsageError('A backup is not text. Name a file, or pipe it somewhere.');
  const summary = await (isPiped
    ? copy(command, process.stdout, files)
    : saveWhole(path, force, (file) => copy(command, file, files)));
  const text = [
    `Backed up ${contents(summary)}${isPiped ? '' : `, to ${oneLine(path)}`}.`,
    `The installation's secret is not in it. Keep a copy of MUSTER_SECRET, or of the file "${FILES.secret}" in the`,
    'data folder: stored provider keys cannot be read without it.',
  ].join('\n');
  (isPiped ? process.stderr : process.stdout).write(`${wantsJson(command) ? jsonText(summary, 2) : text}\n`);
}

export async function restoreFrom(command: Command, path: string, files: boolean): Promise<void> {
  if (process.env.MUSTER_URL)
    throw new UsageError(
      'A restore fills a store that no server uses yet. Unset MUSTER_URL, and give --data or MUSTER_DATABASE_URL.',
    );
  if (path !== '-' && !existsSync(path)) throw new UsageError(`There is no file ${path}.`);
  const { location, key, workspaces } = installation(command);
  if ('file' in location) mkdirSync(dirname(location.file), { recursive: true, mode: 0o700 });
  const summary = await restore(path === '-' ? process.stdin : createReadStream(path), location, { files, workspaces });
  if (summary.kept > 0) warn(`Left as they are in ${workspaces}: the files of ${count(summary.kept, 'team')}.`);
  const same_secret = key !== undefined && summary.key !== '' ? key === summary.key : null;
  const place = 'url' in location ? 'Postgres' : oneLine(dirname(location.file));
  const state = same_secret === false ? 'is not the one of the backup' : 'of the backup is not known here';
  show(command, { ...summary, same_secret }, () =>
    [
      `${paint('green', '✓')} Restored ${contents(summary)}, into ${place}.`,
      ...(same_secret
        ? ['The secret is the one of the backup, so stored provider keys work as before.']
        : [
            paint('yellow', `The secret ${state}.`),
            'Start the server with the old one as MUSTER_SECRET. With any other, the teams carry on, but stored',
            'provider keys must be added again and exports are signed with a new key.',
          ]),
      'Stop the old server before you start this one, or both will carry on the same work.',
    ].join('\n'),
  );
}
