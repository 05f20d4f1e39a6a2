import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { OperationName } from '../../../../dist/libs/api/src/index.js';
import { scratchFolder } from '../../machine/programs.js';
import type { Caller } from '../../muster/relay.js';
import { named, type Account } from './account.js';
import type { Case, Names, Round } from './round.js';

export interface Timing {
  operation: OperationName;
  /** The operation with its variant. */
  label: string;
  ms: number;
}

/** What the cases need beside a server. */
export interface Stage extends Disposable {
  /** For the server. */
  env: Record<string, string>;
  /** Where the stand-in takes webhooks. */
  receiver: string;
  draw(): Names;
  play(one: Case, call: Caller['call']): Promise<Timing[]>;
}

/** Stages of one account need different names, or they draw the same. */
export async function setStage(account: Account, name: string): Promise<Stage> {
  // It takes webhooks, and is a model that never answers, so that a mission stays as it began.
  const standIn = createServer((request, response) => request.resume().url?.endsWith('/completions') || response.end());
  await once(standIn.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(standIn.address() as AddressInfo).port}`;
  const [receiver, workspaces] = [`${url}/hook`, scratchFolder()];

  let draws = 0;
  const next = (): Buffer => hash('sha256', `${account.seed} ${name} ${draws++}`, 'buffer');
  const pick = (limit: number): number => next().readUInt32BE() % limit;
  const draw = (): Names => ({
    fresh: `f${next().toString('hex', 0, 6)}`,
    agent: named(account, 'member', pick(account.members - 2)),
    thread: named(account, 'thread', 10 * pick(Math.floor(account.threads / 10))),
    other: named(account, 'team', pick(account.teams)),
  });
  return {
    env: { MUSTER_COMPATIBLE_URL: url, MUSTER_MODEL: 'compatible/silent', MUSTER_WORKSPACES: workspaces.path },
    receiver,
    draw,
    async play(one, call) {
      const timings: Timing[] = [];
      const time: Round['time'] = async (operation, input, variant) => {
        const start = performance.now();
        const output = await call(operation, input);
        timings.push({
          operation,
          label: variant ? `${operation} ${variant}` : operation,
          ms: performance.now() - start,
        });
        return output;
      };
      await one({ account, time, call, pick, receiver, ...draw() });
      return timings;
    },
    [Symbol.dispose]() {
      standIn.close().closeAllConnections();
      workspaces[Symbol.dispose]();
    },
  };
}
