import { randomUUID } from 'node:crypto';
import { definitionFrom, isChange, operations, type Operation, type OperationName } from '#lib/api';
import { NEVER } from '#lib/cluster';
import type { StreamRef } from '#lib/log';
import type { TeamHost } from '#lib/projections';
import { isRefusal, Refusal, RUNTIME } from '#lib/rules';
import type { RequestKind } from '#lib/runtime';
import { DEFAULT_TEAM, fold } from '#lib/team';
import { requestKey, type AnyHandler } from './admission.js';
import { eraseTeam } from './handlers/audit.js';
import { TeamContext, teamStream, type Caller } from './handlers/context.js';
import { handlers } from './handlers/index.js';
import type { Parts } from './parts.js';

/** A request that was checked and authorised, on its way to the node that hosts its team. */
export interface TeamRequest extends Caller {
  operation: OperationName;
  team: string;
  input: { wait?: number };
}

/** Carries out an admitted request: here, or on the node that hosts its team. */
export function dispatch(
  parts: Parts,
  operation: OperationName,
  input: object,
  caller: Caller,
  signal: AbortSignal,
): Promise<object> {
  if (operations[operation].scope === 'team') {
    // A team file names its team itself.
    const { team, name } = input as { team?: string; name?: string };
    const { principal, request, traceparent } = caller;
    return routeToTeam(parts, { principal, request, traceparent, operation, team: team ?? name ?? '', input }, signal);
  }
  const toTeam = (name: OperationName, inner: object): Promise<never> =>
    dispatch(parts, name, inner, { ...caller, request: undefined }, NEVER) as Promise<never>;
  const run = async (): Promise<object> => {
    await parts.runtime.recovered(caller.principal.account);
    return (handlers[operation] as AnyHandler)(input, { ...caller, parts, signal, toTeam });
  };
  return caller.request
    ? parts.storedAnswers.once(caller.principal.account, caller.request, parts.clock.now(), run)
    : run();
}

function routeToTeam(parts: Parts, request: TeamRequest, signal: AbortSignal): Promise<object> {
  const { operation, input, principal, team } = request;
  const end = input.wait ? performance.now() + input.wait * 1000 : undefined;
  const attempt = (remote: boolean): TeamRequest => {
    // Once a change has left this node it may have to be sent again, and a key makes that safe.
    if (remote && isChange(operations[operation])) request.request ??= requestKey(randomUUID(), operation, {});
    if (end) input.wait = Math.max(0, end - performance.now()) / 1000;
    return request;
  };
  return parts.cluster.route(teamStream(principal.account, team).shard, attempt, signal);
}

/** A resume is among them so that it keeps its order with a pause. */
const CONTROLS = new Set<OperationName>([
  'team.pause',
  'team.resume',
  'team.stop',
  'agent.pause',
  'agent.resume',
  'agent.stop',
  'chain.stop',
  'mission.stop',
]);

function kindOf(name: OperationName): RequestKind {
  // A newer node may pass on an operation that this one does not have.
  const operation = operations[name] as Operation | undefined;
  if (CONTROLS.has(name)) return 'control';
  return operation && isChange(operation) ? 'change' : 'read';
}

/** Carries out a request on the node that holds its team's shard. */
export function runOnTeam(parts: Parts, request: TeamRequest, signal: AbortSignal): Promise<object> {
  const stream = teamStream(request.principal.account, request.team);
  return parts.runtime.pacing.run(stream.id, kindOf(request.operation), () =>
    runOnStream(parts, stream, request, signal),
  );
}

async function runOnStream(
  parts: Parts,
  stream: StreamRef,
  request: TeamRequest,
  signal: AbortSignal,
): Promise<object> {
  const { operation, team, input, principal, request: key, traceparent } = request;
  const handler = handlers[operation] as AnyHandler | undefined;
  if (!handler)
    throw new Refusal('unavailable', `The node that holds this team is too old for ${operation}. Try again.`);
  const caller = { principal, request: key, traceparent, parts, signal };
  let host: TeamHost;
  try {
    host = await parts.runtime.host(stream);
  } catch (error) {
    if (operation === 'team.erase' && isRefusal(error, 'damaged')) return eraseTeam(caller, team);
    throw error;
  }
  // Every account has a default team, which is first written down when it is first asked for.
  if (host.state.born === 0 && fold(team) === DEFAULT_TEAM) {
    host.report({
      type: 'team.applied',
      actor: RUNTIME,
      data: definitionFrom({ name: DEFAULT_TEAM }, parts.options.caps),
    });
  }
  return handler(input, new TeamContext(caller, host, team));
}
