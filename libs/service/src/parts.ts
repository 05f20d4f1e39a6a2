import type { Logger } from 'pino';
import { accountRules } from '#lib/account';
import { Crew, type CrewOptions } from '#lib/agent';
import type { InputOf, OperationName, OutputOf } from '#lib/api';
import { Cluster, NEVER } from '#lib/cluster';
import { openStore, type Store } from '#lib/log';
import { accountReadModels, teamReadModels } from '#lib/projections';
import { Runtime, systemClock, type Clock } from '#lib/runtime';
import { teamRules } from '#lib/team';
import { Telemetry } from '#lib/telemetry';
import { toolProblem, type Toolbox } from '#lib/tools';
import { Sealer } from './access/sealing.js';
import { Tokens } from './access/tokens.js';
import { everyFeature } from './feature.js';
import { featuresOf, toolboxOf, type Features } from './features.js';
import type { Caller } from './handlers/context.js';
import { dispatch } from './routing.js';
import { modelsFor } from './models.js';
import type { MusterOptions, Options } from './options.js';
import { StoredAnswers } from './stored-answers.js';
import { submitTo } from './submission.js';
import { hintAtServices, offeredTools, type OfferedTools } from './toolbox.js';

const DEFAULT_GRACE = 25_000;

/** What a running node is made of. Handlers take what they need from here. */
export interface Parts extends ReturnType<typeof modelsFor> {
  telemetry: Telemetry;
  options: Options;
  logger: Logger;
  clock: Clock;
  store: Store;
  cluster: Cluster;
  runtime: Runtime;
  tokens: Tokens;
  storedAnswers: StoredAnswers;
  toolbox: Toolbox;
  offeredTools: OfferedTools;
  features: Features;
  /** Runs an operation from within, on whichever node it belongs. Neither the role nor the input is checked. */
  perform<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    caller: Caller,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>>;
}

export async function assemble(given: MusterOptions): Promise<Parts> {
  const options = { ...given, env: given.env ?? process.env, clock: given.clock ?? systemClock };
  for (const tool of options.tools ?? []) {
    const problem = toolProblem(tool);
    if (problem) throw new Error(`The tool ${JSON.stringify(tool.name)} cannot be registered: ${problem}.`);
  }
  const telemetry = await Telemetry.start(options.env, options.logger);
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

async function wire(options: Options, telemetry: Telemetry, store: Store): Promise<Parts> {
  const { clock, tools = [], grace = DEFAULT_GRACE, idleTime, secret, natsUrl, node, lease, passive } = options;
  const { logger } = telemetry;
  const cluster = new Cluster({
    store,
    logger,
    cipher: new Sealer(secret, 'traffic between nodes'),
    natsUrl,
    node,
    lease,
    grace,
    starting: options.starting,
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
  const parts = {
    options,
    telemetry,
    logger,
    clock,
    store,
    cluster,
    runtime,
    ...modelsFor(options, store),
    tokens: new Tokens(store),
    storedAnswers: new StoredAnswers(store, new Sealer(secret, 'stored answers')),
    offeredTools: offeredTools(tools, runtime, cluster),
  } as Parts;
  parts.perform = (name, input, caller, signal = NEVER) =>
    dispatch(parts, name, input, caller, signal) as Promise<never>;
  parts.toolbox = toolboxOf(parts);
  parts.features = featuresOf(parts);
  hintAtServices(runtime, cluster);
  await parts.tokens.setOwner(options.token, clock.now());
  const crew = crewOptions(parts);
  await runtime.register({ rules: teamRules, readModels: teamReadModels, worker: (host) => new Crew(host, crew) });
  await runtime.register({ rules: accountRules, readModels: accountReadModels });
  return parts;
}

function crewOptions(parts: Parts): CrewOptions {
  const features = everyFeature(parts);
  return {
    resolveModel: parts.resolveModel,
    toolbox: parts.toolbox,
    refine: (text, job) => parts.features.workbench.refine(text, job.scope, job.call.id),
    terms: (account) => parts.features.credits.terms(account),
    lookups: Object.fromEntries(features.flatMap(({ lookups }) => Object.entries(lookups))),
    errands: Object.fromEntries(features.flatMap(({ errands }) => Object.entries(errands))),
  };
}
