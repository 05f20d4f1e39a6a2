import { newDatabase, type StoreKind } from '../muster/database.js';
import { caughtUp, openMuster, storedBytes, storedTurns } from '../muster/node.js';
import { relayTeam, runChain } from '../muster/relay.js';
import { serve, type Transport } from '../muster/transports.js';
import type { System } from './index.js';

export async function inProcess(kind: StoreKind, env?: Record<string, string>): Promise<System> {
  const database = await newDatabase(kind);
  const muster = await openMuster(database.store, env);
  const empty = await storedBytes(muster.parts.store);
  return {
    createTeam: (team) => muster.call('team.apply', relayTeam(team)),
    chain: (team, text) => runChain(muster, team, text),
    caughtUp: () => caughtUp(muster),
    stored: async () => ({ turns: await storedTurns(muster), bytes: (await storedBytes(muster.parts.store)) - empty }),
    async [Symbol.asyncDispose]() {
      await muster.close();
      await database[Symbol.asyncDispose]();
    },
  };
}

/** The server has a process of its own, and this one only sends the load. */
export async function served(kind: StoreKind, transport: Transport): Promise<System> {
  const database = await newDatabase(kind);
  const remote = await serve(database.env, [transport]);
  const {
    server,
    via: { [transport]: call },
  } = remote;
  const empty = await server.call('bytes');
  return {
    createTeam: (team) => call('team.apply', relayTeam(team)),
    chain: (team, text) => runChain({ call }, team, text),
    caughtUp: () => server.call('projected'),
    stored: async () => ({ turns: await server.call('turns'), bytes: (await server.call('bytes')) - empty }),
    async [Symbol.asyncDispose]() {
      await remote[Symbol.asyncDispose]();
      await database[Symbol.asyncDispose]();
    },
  };
}
