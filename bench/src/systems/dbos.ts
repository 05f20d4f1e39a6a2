import { DBOS } from '@dbos-inc/dbos-sdk';
import { startPostgres } from '../machine/postgres.js';
import { AGENTS, turnOutput } from '../workload.js';
import type { System } from './index.js';

/** A workflow for each chain and a step for each turn, called directly and not through a queue. */
export async function open(): Promise<System> {
  const postgres = await startPostgres();
  const workflow = DBOS.registerWorkflow(
    async (_team: string, _text: string) => {
      for (const name of AGENTS) await DBOS.runStep(async () => turnOutput(), { name });
    },
    { name: 'relay' },
  );
  DBOS.setConfig({ name: 'relay', systemDatabaseUrl: postgres.url, enableOTLP: false, logLevel: 'error' });
  await DBOS.launch();
  const empty = await postgres.bytes();
  return {
    chain: (team, text) => workflow(team, text),
    stored: async () => ({
      turns: await postgres.number('SELECT count(*) FROM dbos.operation_outputs WHERE output IS NOT NULL'),
      bytes: (await postgres.bytes()) - empty,
    }),
    async [Symbol.asyncDispose]() {
      await DBOS.shutdown();
      await postgres[Symbol.asyncDispose]();
    },
  };
}
