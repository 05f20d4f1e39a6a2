import { chownSync, existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import pg from 'pg';
import { freePort, launch, retried, runToEnd, scratchFolder } from './programs.js';

export interface Postgres extends AsyncDisposable {
  url: string;
  /** Runs a query whose result is one number. */
  number(query: string): Promise<number>;
  /** Tables and indexes, without the write-ahead log. */
  bytes(): Promise<number>;
}

const NOBODY = 65534;
const DEBIAN = '/usr/lib/postgresql';

/** A new Postgres on loopback with its default settings, so every commit waits for the disk. */
export async function startPostgres(): Promise<Postgres> {
  const folder = scratchFolder();
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort().reverse() : [];
  const PATH = [process.env.PATH, ...versions.map((version) => join(DEBIAN, version, 'bin'))].join(delimiter);
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(folder.path, NOBODY, NOBODY);
  const options = { ...user, cwd: folder.path, env: { PATH, PGDATA: folder.path } };
  await runToEnd('initdb', ['-U', 'bench', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'], options);

  const port = await freePort();
  const args = ['-p', String(port), '-h', '127.0.0.1', '-k', '', '-c', 'log_min_messages=panic'];
  const server = launch('postgres', args, { ...options, lastSignal: 'SIGQUIT' });
  const url = `postgres://bench@127.0.0.1:${port}/postgres`;
  const number = async (text: string): Promise<number> => {
    const client = new pg.Client(url);
    await client.connect();
    const { rows } = await client.query({ text, rowMode: 'array' }).finally(() => client.end());
    return Number(rows[0]?.[0]);
  };
  await server.whileAlive(retried(() => number('SELECT 1')));
  return {
    url,
    number,
    bytes: () => number('SELECT pg_database_size(current_database())'),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
}
