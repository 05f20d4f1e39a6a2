import type { Refusal, RefusalCode } from '#lib/rules';
import { Field, integer, oneOf, text } from './fields.js';

const KINDS: Record<RefusalCode, [status: number, title: string]> = {
  invalid: [400, 'The request is not valid'],
  unauthenticated: [401, 'A valid token is needed'],
  forbidden: [403, 'The token may not do this'],
  not_found: [404, 'Not found'],
  conflict: [409, 'It conflicts with what has already happened'],
  key_reused: [409, 'The idempotency key was used for another request'],
  version_mismatch: [412, 'The version is not the expected one'],
  over_limit: [413, 'A limit was passed'],
  overloaded: [429, 'Too much is queued'],
  internal: [500, 'The server failed'],
  damaged: [500, 'The log is damaged'],
  unavailable: [503, 'Not available just now'],
};

/** An RFC 9457 problem document, the same on every transport. The refusal's details are further members. */
export class ProblemDocument {
  @Field(text()) type!: string;
  @Field(text()) title!: string;
  @Field(integer(), 'The HTTP status.') status!: number;
  @Field(oneOf(Object.keys(KINDS)), 'Stable: branch on this.') code!: RefusalCode;
  @Field(text(), 'What happened, and what to do.') detail!: string;
}

export function problemOf({ code, message, details }: Refusal): ProblemDocument {
  const [status, title] = KINDS[code];
  return { ...details, type: `urn:muster:problem:${code}`, title, status, code, detail: message };
}

/** Whether the same request, with the same idempotency key, may succeed later. */
export function isRetryable(code: RefusalCode): boolean {
  return code === 'unavailable' || code === 'overloaded';
}
