import type { ChainView, Posted } from '../../../dist/libs/api/src/index.js';
import { freshProcess } from '../machine/fresh-process.js';
import { jsonClient } from '../machine/http.js';
import { newDatabase, type StoreKind } from '../muster/database.js';
import { caughtUp, openMuster, storedBytes, storedTurns } from '../muster/node.js';
import { relayTeam, requireSettled, runChain, TOKEN, WAIT } from '../muster/relay.js';
import type * as Served from '../muster/served.js';
import type { System } from './index.js';

export async function inProcess(kind: StoreKind, env?: Record<string, string>): Promise<System> {
  const database = await newDatabase(kind);
  const muster = await openMuster(database.store, env);
  const empty = await storedBytes(muster);
  return {
    createTeam: (team) => muster.call('team.apply', relayTeam(team)),
    chain: (team, text) => runChain(muster, team, text),
    caughtUp: () => caughtUp(muster),
    stored: async () => ({ turns: await storedTurns(muster), bytes: (await storedBytes(muster)) - empty }),
    async [Symbol.asyncDispose]() {
      await muster.close();
      await database[Symbol.asyncDispose]();
    },
  };
}

/** The server has a process of its own, and this one only sends the load. */
export async function overHttp(kind: StoreKind): Promise<System> {
  const database = await newDatabase(kind);
  const server = freshProcess<typeof Served>(import.meta.resolve('../muster/served.js'));
  const send = jsonClient(await server.call('start', database.env), { authorization: `Bearer ${TOKEN}` });
  const empty = await server.call('bytes');
  return {
    createTeam: (team) => send('PUT', `/v1/teams/${team}`, relayTeam(team)),
    async chain(team, text) {
      const { chain } = await send<Posted>('POST', `/v1/teams/${team}/messages`, { text });
      requireSettled(await send<ChainView>('GET', `/v1/teams/${team}/chains/${chain}?wait=${WAIT}`));
    },
    caughtUp: () => server.call('projected'),
    stored: async () => ({ turns: await server.call('turns'), bytes: (await server.call('bytes')) - empty }),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await database[Symbol.asyncDispose]();
    },
  };
}
