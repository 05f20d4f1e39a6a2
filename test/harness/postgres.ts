import { chownSync } from 'node:fs';
import pg from 'pg';
import { scratchFolder } from './cleanup.js';
import { freePort, launch, program } from './programs.js';
import { eventually } from './waiting.js';

const NOBODY = 65534;

/** Postgres refuses to run as root. */
export const POSTGRES_USER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY, cwd: '/' } : {};

/** A real Postgres on loopback, in a scratch folder, which is stopped when the test ends. */
export async function startPostgres(folder = scratchFolder()) {
  const user = POSTGRES_USER;
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const init = launch(
    program('initdb'),
    ['-D', folder, '-U', 'muster', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'],
    user,
  );
  if ((await init.exited) !== 0) throw new Error(init.output());

  const port = await freePort();
  const url = `postgres://muster@127.0.0.1:${port}/postgres`;
  const query = async (text, values) => {
    const client = new pg.Client(url);
    await client.connect();
    return client
      .query(text, values)
      .then(({ rows }) => rows)
      .finally(() => client.end());
  };
  let server;
  const start = async () => {
    const settings = ['-D', folder, '-p', String(port), '-h', '127.0.0.1', '-k', ''];
    server = launch(program('postgres'), settings, { ...user, lastSignal: 'SIGQUIT' });
    await eventually(() => query('SELECT 1'));
  };
  await start();
  /** `stop` is Postgres's immediate mode: connections break, and the next start recovers from the WAL. */
  return { url, port, query, start, stop: () => server.stop() };
}
