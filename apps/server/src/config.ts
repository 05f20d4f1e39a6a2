import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { newToken, type MusterOptions } from '#lib/service';
import { isOn, SettingError, wholeFrom, type Environment } from '#lib/settings';
import { BUILT_IN_BOTS, DEFAULT_CAPS, type Caps } from '#lib/team';
import { dataFolder, FILES } from './data-folder.js';

/** What can be set on the command line or in code. The rest comes from the environment. */
export interface ServerSettings extends Partial<MusterOptions> {
  host?: string;
  port?: number;
  /** gRPC listens only when this is given. 0 picks a free port. */
  grpcPort?: number;
  /** Publishes committed events on NATS. */
  natsFeed?: boolean;
  /** The largest request body, in bytes. Default 2 MiB. */
  bodyLimit?: number;
}

export interface ServerConfig extends MusterOptions {
  /** Only for the embedded store. */
  data: string | undefined;
  host: string;
  port: number;
  grpcPort: number | undefined;
  natsFeed: boolean;
  bodyLimit: number;
}

const DEFAULT_PORT = 7700;
const HIGHEST_FILE_LIMIT = 128 * 1024 * 1024;
const SHORTEST_SECRET = 16;

export function configure(settings: ServerSettings): ServerConfig {
  const env = settings.env ?? process.env;
  const port = settings.port ?? wholeFrom(env, 'MUSTER_PORT') ?? DEFAULT_PORT;
  const grpcPort = settings.grpcPort ?? wholeFrom(env, 'MUSTER_GRPC_PORT');
  for (const given of [port, grpcPort ?? 0]) {
    if (!Number.isInteger(given) || given < 0 || given > 65535)
      throw new SettingError(`A port is a whole number from 0 to 65535, not ${given}.`);
  }
  const natsUrl = settings.natsUrl ?? (env.MUSTER_NATS_URL || undefined);
  const natsFeed = settings.natsFeed ?? isOn(env, 'MUSTER_NATS_FEED');
  if (natsFeed && !natsUrl) throw new SettingError('MUSTER_NATS_FEED needs a NATS server. Set MUSTER_NATS_URL too.');
  const url = env.MUSTER_DATABASE_URL || undefined;
  const data = url ? undefined : dataFolder(settings.data, env);
  if (data) mkdirSync(data, { recursive: true, mode: 0o700 });

  const secret =
    env.MUSTER_SECRET || (data && kept(join(data, FILES.secret), () => randomBytes(32).toString('base64url')));
  if (!secret || secret.length < SHORTEST_SECRET) {
    throw new SettingError(
      `Set MUSTER_SECRET to at least ${SHORTEST_SECRET} random characters, the same on every node.`,
    );
  }
  // Without a data folder there is nowhere to save a token, so every node derives the same one.
  const derived = `mst_${createHmac('sha256', secret).update('owner token').digest('base64url')}`;
  const graceSeconds = wholeFrom(env, 'MUSTER_GRACE_SECONDS');
  return {
    store: url ? { url } : { file: join(data ?? '', FILES.database) },
    secret,
    token: env.MUSTER_TOKEN?.trim() || (data ? kept(join(data, FILES.token), newToken) : derived),
    node: env.MUSTER_NODE || (port === 0 ? undefined : `${hostname()}:${port}`),
    caps: capsFrom(env),
    fileBytes: fileBytesFrom(env),
    presetStorage: wholeFrom(env, 'MUSTER_MAX_PRESET_STORAGE'),
    grace: graceSeconds && graceSeconds * 1000,
    bodyLimit: wholeFrom(env, 'MUSTER_MAX_REQUEST_BYTES') ?? 2 * 1024 * 1024,
    // A setting that is undefined, as a flag that was not given is, leaves the environment's value.
    ...(Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as ServerSettings),
    env,
    data,
    host: settings.host ?? (env.MUSTER_HOST || '127.0.0.1'),
    port,
    grpcPort,
    natsUrl,
    natsFeed,
  };
}

/** The contents of a file that is made on first use, and that only this user can read. */
function kept(file: string, make: () => string): string {
  if (!existsSync(file)) {
    // Of two processes that start together, only one can link, and neither sees half a file.
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, `${make()}\n`, { mode: 0o600, flush: true });
    try {
      linkSync(draft, file);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(file, 'utf8').trim();
}

function fileBytesFrom(env: Environment): number | undefined {
  const bytes = wholeFrom(env, 'MUSTER_MAX_FILE_BYTES');
  if (bytes === undefined || bytes <= HIGHEST_FILE_LIMIT) return bytes;
  throw new SettingError(
    `MUSTER_MAX_FILE_BYTES is at most ${HIGHEST_FILE_LIMIT}, since a file is held in memory whole.`,
  );
}

function capsFrom(env: Environment): Partial<Caps> | undefined {
  const changed = Object.entries(DEFAULT_CAPS).flatMap(([cap, usual]) => {
    const value = wholeFrom(env, `MUSTER_MAX_${cap.toUpperCase()}`) ?? usual;
    if (cap === 'members' && value < BUILT_IN_BOTS.length)
      throw new SettingError(`MUSTER_MAX_MEMBERS must be at least ${BUILT_IN_BOTS.length}, for the built-in bots.`);
    return value === usual ? [] : [[cap, value] as const];
  });
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}
