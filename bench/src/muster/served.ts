// A server as the image starts it, with the relay's model, to be run with `freshProcess`.
import { keepHeapSmall } from '../../../dist/apps/server/src/heap.js';
import { startServer, type Server } from '../../../dist/apps/server/src/index.js';
import { caughtUp, storedBytes, storedTurns } from './node.js';
import { providers } from './relay.js';

let server: Server;

/** Gives the server's URL. */
export async function start(env: Record<string, string>): Promise<string> {
  keepHeapSmall();
  server = await startServer({ port: 0, env, providers });
  process.once('SIGTERM', () => void server.close().then(() => process.exit(0)));
  return server.url;
}

export const projected = (): Promise<void> => caughtUp(server.muster);
export const turns = (): Promise<number> => storedTurns(server.muster);
export const bytes = (): Promise<number> => storedBytes(server.muster.parts.store);
export const shards = (): number => server.muster.parts.runtime.shardsHeld;
export const grpcAddress = (): string => server.grpcAddress ?? '';
