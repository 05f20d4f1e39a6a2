import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { newToken, type MusterOptions } from '#lib/service';
import { DEFAULT_CAPS, type Caps } from '#lib/team';
import { dataFolder, FILES } from './data-folder.js';

export type Environment = Record<string, string | undefined>;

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

/** The server cannot start as it is configured. The message says what to change. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
}

const DEFAULT_PORT = 7700;
const SHORTEST_SECRET = 16;

export function configure(settings: ServerSettings): ServerConfig {
  const env = settings.env ?? process.env;
  const port = settings.port ?? whole(env, 'MUSTER_PORT', DEFAULT_PORT);
  const grpcPort = settings.grpcPort ?? (env.MUSTER_GRPC_PORT ? whole(env, 'MUSTER_GRPC_PORT', 0) : undefined);
  for (const given of [port, grpcPort ?? 0]) {
    if (!Number.isInteger(given) || given < 0 || given > 65535)
      throw new ConfigError(`A port is a whole number from 0 to 65535, not ${given}.`);
  }
  const natsUrl = settings.natsUrl ?? (env.MUSTER_NATS_URL || undefined);
  const natsFeed = settings.natsFeed ?? isOn(env, 'MUSTER_NATS_FEED');
  if (natsFeed && !natsUrl) throw new ConfigError('MUSTER_NATS_FEED needs a NATS server. Set MUSTER_NATS_URL too.');
  const url = env.MUSTER_DATABASE_URL || undefined;
  const data = url ? undefined : dataFolder(settings.data, env);
  if (data) mkdirSync(data, { recursive: true, mode: 0o700 });

  const secret =
    env.MUSTER_SECRET || (data && kept(join(data, FILES.secret), () => randomBytes(32).toString('base64url')));
  if (!secret || secret.length < SHORTEST_SECRET) {
    throw new ConfigError(
      `Set MUSTER_SECRET to at least ${SHORTEST_SECRET} random characters, the same on every node.`,
    );
  }
  // Without a data folder there is nowhere to save a token, so every node derives the same one.
  const derived = `mst_${createHmac('sha256', secret).update('owner token').digest('base64url')}`;
  return {
    store: url ? { url } : { file: join(data ?? '', FILES.database) },
    secret,
    token: env.MUSTER_TOKEN?.trim() || (data ? kept(join(data, FILES.token), newToken) : derived),
    node: env.MUSTER_NODE || (port === 0 ? undefined : `${hostname()}:${port}`),
    caps: capsFrom(env),
    presetStorage: env.MUSTER_MAX_PRESET_STORAGE ? whole(env, 'MUSTER_MAX_PRESET_STORAGE', 0) : undefined,
    grace: env.MUSTER_GRACE_SECONDS ? whole(env, 'MUSTER_GRACE_SECONDS', 0) * 1000 : undefined,
    bodyLimit: whole(env, 'MUSTER_MAX_REQUEST_BYTES', 2 * 1024 * 1024),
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

export function whole(env: Environment, name: string, fallback: number): number {
  const value = env[name];
  if (value && !/^\d{1,15}$/.test(value))
    throw new ConfigError(`${name} must be a whole number, not ${JSON.stringify(value)}.`);
  return value ? Number(value) : fallback;
}

function isOn(env: Environment, name: string): boolean {
  const value = env[name] || 'false';
  if (value !== 'true' && value !== 'false')
    throw new ConfigError(`${name} must be true or false, not ${JSON.stringify(value)}.`);
  return value === 'true';
}

function capsFrom(env: Environment): Partial<Caps> | undefined {
  const changed = Object.entries(DEFAULT_CAPS).flatMap(([cap, usual]) => {
    const value = whole(env, `MUSTER_MAX_${cap.toUpperCase()}`, usual);
    return value === usual ? [] : [[cap, value] as const];
  });
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}
