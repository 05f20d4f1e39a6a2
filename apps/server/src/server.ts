import 'reflect-metadata';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Muster } from '#lib/service';
import { SettingError } from '#lib/settings';
import { configure, type ServerConfig, type ServerSettings } from './config.js';
import { FILES, type ServerNote } from './data-folder.js';
import { createApplication, listenHttp } from './http/server.js';
import { Traffic } from './traffic.js';
import type { Transport } from './transport.js';

export interface Server {
  url: string;
  /** `host:port`, if gRPC listens. */
  grpcAddress?: string;
  /** The operator's token. */
  token: string;
  config: ServerConfig;
  muster: Muster;
  /** Lets work in flight finish, then stops. */
  close(): Promise<void>;
}

/** How long a shutdown waits for clients that are slow to send a request or to read its answer. */
const LAST_ANSWERS = 4000;

/** Starts a node with all of its transports. If that fails, nothing is left open. */
export async function startServer(settings: ServerSettings = {}): Promise<Server> {
  const config = configure(settings);
  const { token, natsUrl, grpcPort } = config;
  // A node is named after its port, so a second start would take the running node's teams before it failed.
  if (!config.data) await tryPort(config).catch(explainPort);
  const traffic = new Traffic();
  const app = await createApplication({ ...config, starting: true }, traffic);
  const muster = app.get(Muster);
  const transports: Transport[] = [];
  const keep = <T extends Transport>(transport: T): T => (transports.push(transport), transport);
  const note = config.data && join(config.data, FILES.server);

  const shutDown = async (): Promise<void> => {
    traffic.isLeaving = true;
    try {
      if (note) rmSync(note, { force: true });
      // The transports stay open meanwhile: a request for a team that has moved is passed on to its new node.
      await muster.drain();
    } finally {
      await finishRequests(transports, traffic);
      await app.close();
      await muster.close();
    }
  };
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => (closed ??= shutDown());

  try {
    // Imported here, so that a node which uses neither does not load them. HTTP is last, since it reports readiness.
    if (natsUrl) keep(await (await import('./nats/server.js')).listenNats(natsUrl, muster, config, traffic));
    const grpc =
      grpcPort === undefined
        ? undefined
        : keep(await (await import('./grpc/server.js')).listenGrpc(grpcPort, muster, config, traffic));
    const { url } = keep(await listenHttp(app, muster, config, traffic));
    await muster.parts.cluster.started();
    if (note)
      writeFileSync(note, JSON.stringify({ url, token, pid: process.pid } satisfies ServerNote), { mode: 0o600 });
    return { url, grpcAddress: grpc?.address, token, config, muster, close };
  } catch (error) {
    await close();
    return explainPort(error);
  }
}

async function tryPort({ port, host }: ServerConfig): Promise<void> {
  const probe = createServer((socket) => socket.destroy()).listen(port, host);
  await once(probe, 'listening');
  await once(probe.close(), 'close');
}

function explainPort(error: unknown): never {
  if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
  throw new SettingError(`${(error as Error).message}. Choose another port, or 0 for any free one.`, { cause: error });
}

async function finishRequests(transports: Transport[], traffic: Traffic): Promise<void> {
  const patience = new AbortController();
  const timeUp = delay(LAST_ANSWERS, undefined, { signal: patience.signal }).catch(() => undefined);
  await Promise.race([Promise.allSettled(transports.map((transport) => transport.stop())), timeUp]);
  await Promise.race([traffic.quiet(), timeUp]);
  patience.abort();
  await Promise.allSettled(transports.map((transport) => transport.close()));
}
