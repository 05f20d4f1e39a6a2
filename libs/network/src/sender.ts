import type { AddressGuard } from './address-guard.js';
import type { Send } from './connections.js';

/** A `fetch` that follows no redirect and, given a guard, reaches only what that allows. Its client loads on first use. */
export function sender(stall: number, guard: AddressGuard | undefined): Send {
  let send: Promise<Send> | undefined;
  return async (url, init) =>
    (await (send ??= import('./connections.js').then(({ connections }) => connections(stall, guard))))(url, init);
}
