import type { ProblemDocument } from '#lib/api';

/** The server refused a request, or could not be reached. */
export class MusterError extends Error {
  override readonly name = 'MusterError';
  /** Stable: branch on this. */
  readonly code: ProblemDocument['code'];

  constructor(
    readonly problem: ProblemDocument & Record<string, unknown>,
    options?: ErrorOptions,
  ) {
    super(problem.detail, options);
    this.code = problem.code;
  }
}

export function unreachable(url: string, why: string, cause?: unknown): MusterError {
  const detail = `No Muster server answers at ${url}: ${why}.`;
  return new MusterError(
    { type: 'about:blank', title: 'Not reachable', status: 503, code: 'unavailable', detail },
    { cause },
  );
}

export function unsendable(field: string, value: string): MusterError {
  const detail = `${field} cannot be ${JSON.stringify(value)}: a URL has no way to say that.`;
  return new MusterError({ type: 'about:blank', title: 'Not sent', status: 400, code: 'invalid', detail });
}
