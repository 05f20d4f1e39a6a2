import { check, definitionFrom, isChange, operations, type Operation, type OperationName } from '#lib/api';
import { canonicalJson } from '#lib/json';
import { digest, type StreamRef } from '#lib/log';
import type { TeamHost } from '#lib/projections';
import { Refusal, RUNTIME, type RequestKey } from '#lib/rules';
import { DEFAULT_TEAM, fold } from '#lib/team';
import { authorize, authorizeMember } from './access/roles.js';
import { TeamContext, teamStream, type AccountContext, type Caller } from './handlers/context.js';
import { handlers } from './handlers/index.js';
import type { Parts } from './parts.js';

/** What a transport passes on besides the input. */
export interface Credentials {
  token: string | undefined;
  /** The `Idempotency-Key`. */
  key?: string;
  traceparent?: string;
  /** Fires when the caller has gone. */
  signal?: AbortSignal;
}

/** A request that was checked and authorised, on its way to the node that hosts its team. */
export interface TeamRequest extends Caller {
  operation: OperationName;
  team: string;
  input: object;
}

type AnyHandler = (input: object, context: AccountContext | TeamContext) => Promise<object>;

const TRACEPARENT = /^00-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;

export function requestKey(key: string, operation: string, input: object): RequestKey {
  if (!/^[\x20-\x7e]{1,255}$/.test(key))
    throw new Refusal('invalid', 'An idempotency key has 1 to 255 printable ASCII characters.');
  return { key, digest: digest(operation + canonicalJson(input)).slice(0, 16) };
}

/** Authenticates, authorises and checks a request, in that order, so that a stranger learns nothing from an error. */
export async function admit(
  parts: Parts,
  name: OperationName,
  given: unknown,
  credentials: Credentials,
): Promise<{ caller: Caller; input: object }> {
  const operation: Operation = operations[name];
  const principal = await parts.tokens.authenticate(credentials.token);
  authorize(principal, name, operation.role);
  const input = check(operation.input, given);
  authorizeMember(principal, input);
  const { key, traceparent } = credentials;
  const request = key !== undefined && isChange(operation) ? requestKey(key, name, input) : undefined;
  return {
    caller: { principal, request, traceparent: TRACEPARENT.test(traceparent ?? '') ? traceparent : undefined },
    input,
  };
}

export function runOnAccount(name: OperationName, input: object, context: AccountContext): Promise<object> {
  const { parts, principal, request } = context;
  const run = (): Promise<object> => (handlers[name] as AnyHandler)(input, context);
  return request ? parts.storedAnswers.once(principal.account, request, parts.clock.now(), run) : run();
}

export async function runOnTeam(
  parts: Parts,
  stream: StreamRef,
  request: TeamRequest,
  signal: AbortSignal,
): Promise<object> {
  const { operation, team, input, principal, request: key, traceparent } = request;
  const host: TeamHost = await parts.runtime.host(stream);
  // Every account has a default team, which is first written down when it is first asked for.
  if (host.state.born === 0 && fold(team) === DEFAULT_TEAM) {
    host.report({ type: 'team.applied', actor: RUNTIME, data: definitionFrom({ name: DEFAULT_TEAM }) });
  }
  const context = new TeamContext({ principal, request: key, traceparent, parts, signal }, host, team);
  return (handlers[operation] as AnyHandler)(input, context);
}

export function streamOf({ principal, team }: TeamRequest): StreamRef {
  return teamStream(principal.account, team);
}
