import type { Instant } from './event.js';

/** For arithmetic and spelling only: given a value, a date does not look at the clock. */
export function dateAt(time: Instant | `${string}Z`): Date {
  // eslint-disable-next-line no-restricted-globals
  return new Date(time);
}

export function iso(time: Instant): string {
  return dateAt(time).toISOString();
}
