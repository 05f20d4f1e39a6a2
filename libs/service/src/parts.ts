import type { Logger } from 'pino';
import { accountRules } from '#lib/account';
import { Crew } from '#lib/agent';
import { Cluster } from '#lib/cluster';
import { openStore, type Store } from '#lib/log';
import { accountReadModels, teamReadModels } from '#lib/projections';
import { Runtime, systemClock, type Clock } from '#lib/runtime';
import { teamRules } from '#lib/team';
import { Telemetry } from '#lib/telemetry';
import { toolProblem, type Toolbox } from '#lib/tools';
import { Sealer } from './access/sealing.js';
import { Tokens } from './access/tokens.js';
import { modelsFor } from './models.js';
import type { MusterOptions } from './options.js';
import { StoredAnswers } from './stored-answers.js';
import { submitTo } from './submission.js';
import { hintAtServices, toolboxOf } from './toolbox.js';

const DEFAULT_GRACE = 25_000;

/** What a running node is made of. Handlers take what they need from here. */
export interface Parts extends ReturnType<typeof modelsFor> {
  telemetry: Telemetry;
  options: MusterOptions;
  logger: Logger;
  clock: Clock;
  store: Store;
  cluster: Cluster;
  runtime: Runtime;
  tokens: Tokens;
  storedAnswers: StoredAnswers;
  toolbox: Toolbox;
}

export async function assemble(options: MusterOptions): Promise<Parts> {
  for (const tool of options.tools ?? []) {
    const problem = toolProblem(tool);
    if (problem) throw new Error(`The tool ${JSON.stringify(tool.name)} cannot be registered: ${problem}.`);
  }
  const telemetry = await Telemetry.start(options.env ?? process.env, options.logger);
  let store: Store | undefined;
  try {
    store = await openStore(options.store, (error) =>
      telemetry.logger.warn({ err: error }, 'A database connection broke.'),
    );
    return await wire(options, telemetry, store);
  } catch (error) {
    await Promise.all([store?.close(), telemetry.close()]);
    throw error;
  }
}

async function wire(options: MusterOptions, telemetry: Telemetry, store: Store): Promise<Parts> {
  const {
    clock = systemClock,
    tools = [],
    grace = DEFAULT_GRACE,
    idleTime,
    secret,
    natsUrl,
    node,
    lease,
    passive,
  } = options;
  const { logger } = telemetry;
  const cluster = new Cluster({
    store,
    logger,
    cipher: new Sealer(secret, 'traffic between nodes'),
    natsUrl,
    node,
    lease,
    grace,
  });
  const runtime = new Runtime({
    store,
    ownership: cluster.ownership,
    passive,
    deliver: (stream, letter) => submitTo(cluster, stream, letter),
    clock,
    logger,
    idleTime,
    onCommit: (commit) => telemetry.committed(commit),
  });
  telemetry.watch(runtime);
  const tokens = new Tokens(store);
  const models = modelsFor(options, store);
  const toolbox = toolboxOf(tools, store, cluster);
  hintAtServices(runtime, cluster);
  await tokens.setOwner(options.token, clock.now());
  await runtime.register({
    rules: teamRules,
    readModels: teamReadModels,
    worker: (host) => new Crew(host, { resolveModel: models.resolveModel, toolbox }),
  });
  await runtime.register({ rules: accountRules, readModels: accountReadModels });
  const storedAnswers = new StoredAnswers(store, new Sealer(secret, 'stored answers'));
  return { options, telemetry, logger, clock, store, cluster, runtime, tokens, storedAnswers, toolbox, ...models };
}
