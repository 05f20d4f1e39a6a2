import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command, OptionValues } from 'commander';
import { MusterClient, type ServerAddress } from '#lib/client';
import { dataFolder, FILES, type ServerNote } from '../../server/src/data-folder.js';
import type { Server } from '../../server/src/server.js';
import { Failure, UsageError } from './failure.js';
import { show, warn } from './output.js';

/** Longer than a holder of the folder takes to finish its calls and close. */
const PATIENCE = 40_000;
const PROBE_TIMEOUT = 5000;

/** A command's way to a server, whichever process that is in. */
export interface Connection {
  client: MusterClient;
  /** The data folder, unless `MUSTER_URL` names the server. */
  folder: string | undefined;
  /** Where the server is, or nothing if it runs inside this command and ends with it. */
  url(): string | undefined;
  close(): Promise<void>;
}

/**
 * The server at `MUSTER_URL`; else the one that holds the data folder; else one that lives until `close`. That one calls
 * models and tools only if the command `works`, so that a quick look never spends anything.
 */
export async function connect(data: string | undefined, works = false): Promise<Connection> {
  const { MUSTER_URL, MUSTER_DATABASE_URL } = process.env;
  if (MUSTER_URL) {
    if (data !== undefined) throw new UsageError('--data names a folder, but MUSTER_URL names a server. Use only one.');
    const client = new MusterClient(remote(MUSTER_URL));
    return { client, folder: undefined, url: () => MUSTER_URL, close: () => Promise.resolve() };
  }
  if (MUSTER_DATABASE_URL) {
    throw new UsageError('With MUSTER_DATABASE_URL, start "muster serve" and set MUSTER_URL and MUSTER_TOKEN for it.');
  }

  const folder = dataFolder(data, process.env);
  let holder = await findHolder(folder, works);
  let moving: Promise<Holder> | undefined;
  // The holder may be another short command. When that ends, this one takes the folder over and carries on.
  const relocate = async (): Promise<ServerAddress> => {
    if (!holder.server) holder = await (moving ??= findHolder(folder, works).finally(() => (moving = undefined)));
    return holder.address;
  };
  return {
    client: new MusterClient({ ...holder.address, relocate }),
    folder,
    url: () => (holder.server ? undefined : holder.address.url),
    close: async () => (await (moving ?? holder)).server?.close(),
  };
}

export async function withClient<T>(
  command: Command,
  use: (client: MusterClient, connection: Connection) => Promise<T>,
  works = false,
): Promise<T> {
  const connection = await connect(command.optsWithGlobals<{ data?: string }>().data, works);
  return use(connection.client, connection).finally(() => connection.close());
}

export interface Session extends Connection {
  command: Command;
  /** Prints the value with `--json`, and otherwise what `forPeople` gives. */
  show: (value: unknown, forPeople: () => string) => void;
}

/**
 * Makes a command's action of a function that takes a session, then the command's arguments and options. `works` says
 * whether, with these options, the command stays to see teams work.
 */
export function connected<Given extends unknown[]>(
  action: (session: Session, ...given: Given) => Promise<void>,
  works: (options: OptionValues) => boolean = () => false,
): (this: Command, ...given: Given) => Promise<void> {
  return function (...given) {
    return withClient(
      this,
      (_, connection) =>
        action({ ...connection, command: this, show: (value, forPeople) => show(this, value, forPeople) }, ...given),
      works(this.opts()),
    );
  };
}

/** For a command that sets work going and does not wait for it. */
export function warnIfUnserved(connection: Connection): void {
  if (!connection.url()) warn('No server is running, so the team cannot work on by itself. Start one: muster serve');
}

/** For a command that always stays to see a team work. */
export const working: typeof connected = (action) => connected(action, () => true);

function remote(url: string): ServerAddress {
  const token = process.env.MUSTER_TOKEN?.trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new UsageError('MUSTER_URL must be an address such as http://127.0.0.1:7700.');
  if (!token || !/^[ -~]+$/.test(token))
    throw new UsageError('With MUSTER_URL, set MUSTER_TOKEN to a token of that server.');
  return { url, token };
}

interface Holder {
  address: ServerAddress;
  /** Set if the holder is this process. */
  server?: Server;
}

/** The lock on the store says who holds the folder. The note only says where to find them, and outlives a kill. */
async function findHolder(folder: string, works: boolean): Promise<Holder> {
  const end = Date.now() + PATIENCE;
  for (let locked = false; Date.now() < end; locked = true) {
    const note = await readNote(folder);
    // A holder in another container has a process ID that means nothing here.
    if (note && (locked || isAlive(note.pid)) && (await accepts(note))) return { address: await addressOf(note) };
    const server = await embed(folder, works);
    if (server) return { server, address: await addressOf(server) };
    await delay(100 + Math.random() * 100);
  }
  throw new Failure(`Another process holds ${folder} and does not answer. Stop it, or use another --data folder.`);
}

function readNote(folder: string): Promise<ServerNote | undefined> {
  return readFile(join(folder, FILES.server), 'utf8')
    .then((text) => JSON.parse(text) as ServerNote)
    .catch(() => undefined);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function accepts({ url, token }: ServerAddress): Promise<boolean> {
  return new MusterClient({ url, token, retries: 0 })
    .call('team.list', { limit: 1 }, { signal: AbortSignal.timeout(PROBE_TIMEOUT) })
    .then(Boolean, () => false);
}

/** Whoever can read the folder is its owner, unless `MUSTER_TOKEN` is another token of this store. */
async function addressOf({ url, token: owner }: ServerAddress): Promise<ServerAddress> {
  const token = process.env.MUSTER_TOKEN?.trim();
  return { url, token: token && token !== owner && (await accepts({ url, token })) ? token : owner };
}

/** Starts a server that only this machine can reach, unless another process holds the folder. */
async function embed(data: string, works: boolean): Promise<Server | undefined> {
  const [{ startServer }, { StoreLocked }, { pino }] = await Promise.all([
    import('../../server/src/server.js'),
    import('#lib/log'),
    import('pino'),
  ]);
  // A client's token must not become the owner's.
  const { MUSTER_TOKEN, MUSTER_NATS_URL, MUSTER_NATS_FEED, MUSTER_GRPC_PORT, ...env } = process.env;
  const logger = pino({ level: 'error' }, process.stderr);
  return startServer({ data, host: '127.0.0.1', port: 0, env, logger, passive: !works }).catch((error: unknown) => {
    if (error instanceof StoreLocked) return undefined;
    throw error;
  });
}
