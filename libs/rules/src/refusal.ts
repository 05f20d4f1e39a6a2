export type RefusalCode =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not_found'
  | 'conflict'
  | 'version_mismatch'
  | 'key_reused'
  | 'over_limit'
  | 'overloaded'
  | 'unavailable'
  | 'damaged'
  | 'internal';

/** A "no" that changed nothing. The code is the same on every transport; the message says what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details?: Record<string, unknown>,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function isRefusal(error: unknown, code: RefusalCode): error is Refusal {
  return error instanceof Refusal && error.code === code;
}

/** Unwraps what the log guarantees to be there. A throw means a bug in a rule, or a damaged stream. */
export function known<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new Error(`The log refers to an unknown ${what}.`);
  return value;
}
