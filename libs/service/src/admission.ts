import { check, isChange, operations, type Operation, type OperationName } from '#lib/api';
import { canonicalJson } from '#lib/json';
import { digest } from '#lib/log';
import { Refusal, type RequestKey } from '#lib/rules';
import { parseTraceparent } from '#lib/telemetry';
import { authorize, authorizeMember } from './access/roles.js';
import type { AccountContext, Caller, TeamContext } from './handlers/context.js';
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

export type AnyHandler = (input: object, context: AccountContext | TeamContext) => Promise<object>;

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
    caller: { principal, request, traceparent: parseTraceparent(traceparent) && traceparent },
    input,
  };
}
