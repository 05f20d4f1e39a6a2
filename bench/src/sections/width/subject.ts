import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import type { OperationName } from '../../../../dist/libs/api/src/index.js';
import { runToEnd, scratchFolder } from '../../machine/programs.js';
import { TOKEN } from '../../muster/relay.js';
import { serve, TRANSPORTS, type Transport } from '../../muster/transports.js';
import { timed } from '../../section.js';
import { named, WIDE, type Account } from './account.js';
import type { Case, Round } from './round.js';

const CLI = fileURLToPath(new URL('../../../../dist/apps/cli/src/main.js', import.meta.url));

export interface Sample {
  operation: OperationName;
  /** The operation with its variant. */
  label: string;
  transport: Transport;
  ms: number;
}

/** A server on a filled store. */
export interface Subject extends AsyncDisposable {
  /** The length of the wide team's log. */
  events: number;
  play(one: Case, transport: Transport): Promise<Sample[]>;
  /** How long a command takes from the start of its process. */
  command(args: string[]): Promise<number>;
}

/** Takes webhooks, and is a model that never answers, so that a mission stays as it began. */
async function startStandIn(): Promise<{ url: string } & Disposable> {
  const server = createServer((request, response) => request.resume().url?.endsWith('/completions') || response.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

export async function startSubject(env: Record<string, string>, account: Account): Promise<Subject> {
  const [standIn, workspaces] = [await startStandIn(), scratchFolder()];
  const model = { MUSTER_COMPATIBLE_URL: standIn.url, MUSTER_MODEL: 'compatible/silent' };
  const remote = await serve({ ...env, ...model, MUSTER_WORKSPACES: workspaces.path }, TRANSPORTS);
  const receiver = `${standIn.url}/hook`;
  // It stays, so that the cases are timed beside what webhooks do in the background.
  await remote.via.http('webhook.add', { name: `standing-${account.seed}`, url: receiver });
  let draws = 0;
  const draw = (): Buffer => hash('sha256', `${account.seed} draw ${draws++}`, 'buffer');
  const pick = (limit: number): number => draw().readUInt32BE() % limit;
  return {
    events: (await remote.via.http('team.get', { team: WIDE })).seq,
    async play(one, transport) {
      const [call, samples] = [remote.via[transport], [] as Sample[]];
      const time: Round['time'] = async (operation, input, variant) => {
        const start = performance.now();
        const output = await call(operation, input);
        const label = variant ? `${operation} ${variant}` : operation;
        samples.push({ operation, label, transport, ms: performance.now() - start });
        return output;
      };
      await one({
        ...{ account, time, call, pick, receiver, fresh: `f${draw().toString('hex', 0, 6)}` },
        agent: named(account, 'member', pick(account.members - 2)),
        thread: named(account, 'thread', 10 * pick(Math.floor(account.threads / 10))),
        other: named(account, 'team', pick(account.teams)),
      });
      return samples;
    },
    command: (args) =>
      timed(() => runToEnd(process.execPath, [CLI, ...args], { env: { MUSTER_URL: remote.url, MUSTER_TOKEN: TOKEN } })),
    async [Symbol.asyncDispose]() {
      standIn[Symbol.dispose]();
      await remote[Symbol.asyncDispose]();
      workspaces[Symbol.dispose]();
    },
  };
}
