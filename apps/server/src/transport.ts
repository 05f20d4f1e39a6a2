import { fieldsOf, OPERATION_NAMES, operations, type OperationName } from '#lib/api';
import { Refusal } from '#lib/rules';
import type { Credentials } from '#lib/service';
import { bearer } from './http/requests.js';

/** One way into a node. */
export interface Transport {
  /** Takes no more requests. Those that it has taken go on. */
  stop(): Promise<void>;
  /** Cuts whatever is still open. */
  close(): Promise<void>;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Plain `JSON.parse`, since a key such as `__proto__` is ordinary data here. */
export function parseBody(bytes: Uint8Array): unknown {
  try {
    return bytes.length === 0 ? {} : JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new Refusal('invalid', `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

export function tooLarge(bodyLimit: number): Refusal {
  return new Refusal('over_limit', `A request body has at most ${bodyLimit} bytes.`);
}

/** Every transport has the same three headers. `header` is asked for them in lower case. */
export function credentialsFrom(header: (name: string) => string | undefined, signal?: AbortSignal): Credentials {
  const token = bearer(header('authorization'));
  return { token, key: header('idempotency-key'), traceparent: header('traceparent'), signal };
}

const WAITING = new Set(
  OPERATION_NAMES.filter((name) => fieldsOf(operations[name].input).some((field) => field.name === 'wait')),
);

/** Whether the operation can hold its answer back. */
export function waits(name: OperationName): boolean {
  return WAITING.has(name);
}

export function hostAndPort(host: string, port: number): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Where a client on this machine reaches an address that is listened on. */
export function reachable(host: string, port: number): string {
  return hostAndPort(host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host, port);
}
