import type { AddressGuard } from './address-guard.js';
import type { Connections, Post, Send } from './connections.js';

/** The client is loaded on first use. */
function onDemand(stall: number, guard: AddressGuard | undefined): () => Promise<Connections> {
  let pool: Promise<Connections> | undefined;
  return () => (pool ??= import('./connections.js').then(({ connections }) => connections(stall, guard)));
}

/** A `fetch` that follows no redirect and, given a guard, reaches only what that allows. */
export function sender(stall: number, guard: AddressGuard | undefined): Send {
  const pool = onDemand(stall, guard);
  return async (url, init) => (await pool()).send(url, init);
}

/** The same for a POST whose answer streams, without the web streams that make `fetch` costly. */
export function poster(stall: number, guard: AddressGuard | undefined): Post {
  const pool = onDemand(stall, guard);
  return async (url, init) => (await pool()).post(url, init);
}
