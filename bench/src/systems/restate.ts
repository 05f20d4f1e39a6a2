import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createEndpointHandler, service, type Context, type LoggerTransport } from '@restatedev/restate-sdk';
import { jsonClient } from '../machine/http.js';
import { freePort, launch, retried, scratchFolder } from '../machine/programs.js';
import { AGENTS, turnOutput } from '../workload.js';
import type { System } from './index.js';

const BINARY = `@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`;
const NODE = 'bench';

// The SDK calls `Promise.withResolvers`, which Node 20 lacks.
(Promise as { withResolvers?: () => object }).withResolvers ??= () => {
  let resolve, reject;
  const promise = new Promise((...settlers) => ([resolve, reject] = settlers));
  return { promise, resolve, reject };
};

const relay = service({
  name: 'relay',
  handlers: {
    async chain(context: Context, _input: { team: string; text: string }) {
      for (const name of AGENTS) await context.run(name, turnOutput);
      return {};
    },
  },
});

const logErrors: LoggerTransport = ({ level }, ...message) => void (level === 'error' && console.error(...message));

/** The partitions' tables. The replicated log is left out, as Postgres's write-ahead log is. */
function tableBytes(folder: string): number {
  const tables = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => /^db.*\.sst$/.test(file));
  return tables.reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);
}

/** An invocation of a plain service for each chain, and a journalled `run` for each turn. */
export async function open(partitions: number): Promise<System> {
  const folder = scratchFolder();
  const [ingress, admin] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const server = launch(fileURLToPath(import.meta.resolve(BINARY)), ['--no-logo'], {
    env: {
      RESTATE_BASE_DIR: folder.path,
      RESTATE_NODE_NAME: NODE,
      RESTATE_DISABLE_TELEMETRY: 'true',
      RESTATE_LOG_FILTER: 'error,octocrab=off',
      RESTATE_LISTEN_MODE: 'tcp',
      RESTATE_BIND_IP: '127.0.0.1',
      RESTATE_BIND_PORT: String(await freePort()),
      RESTATE_ADVERTISED_HOST: '127.0.0.1',
      RESTATE_INGRESS__BIND_ADDRESS: ingress,
      RESTATE_ADMIN__BIND_ADDRESS: admin,
      // On a small machine, one partition shares each write among more invocations than the default 24 do.
      RESTATE_DEFAULT_NUM_PARTITIONS: String(partitions),
    },
  });
  const endpoint = createServer(createEndpointHandler({ services: [relay], logger: logErrors }));
  await once(endpoint.listen(0, '127.0.0.1'), 'listening');
  const [invoke, manage] = [jsonClient(`http://${ingress}`), jsonClient(`http://${admin}`)];
  const uri = `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}`;
  await server.whileAlive(retried(() => manage('POST', '/deployments', { uri })));

  const countTurns = async (): Promise<number> => {
    const query = "SELECT count(*) AS turns FROM sys_journal WHERE entry_type = 'Notification: Run'";
    return (await manage<{ rows: [{ turns: number }] }>('POST', '/query', { query })).rows[0].turns;
  };
  // It answers once the partition is up.
  await retried(countTurns);
  return {
    chain: (team, text) => invoke('POST', '/relay/chain', { team, text }),
    async stored() {
      const turns = await countTurns();
      // A shutdown writes out what is still in memory.
      await server.stop('SIGTERM');
      return { turns, bytes: tableBytes(join(folder.path, NODE)) };
    },
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      endpoint.close();
      folder[Symbol.dispose]();
    },
  };
}
