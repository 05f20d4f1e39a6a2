import { Agent, buildConnector, fetch, request, type Dispatcher, type RequestInit as UndiciInit } from 'undici';
import type { AddressGuard } from './address-guard.js';

export type Send = (url: string, init: RequestInit) => Promise<Response>;
export type Post = (
  url: string,
  init: { headers: Record<string, string>; body: string; signal: AbortSignal },
) => Promise<Dispatcher.ResponseData>;

export interface Connections {
  send: Send;
  post: Post;
}

/** The longest answers take about half of this on the wire, where every token has its own envelope. */
const MOST_BYTES = 64 * 1024 * 1024;

/** A pool of connections that gives up on a peer that says nothing for `stall` milliseconds. */
export function connections(stall: number, guard: AddressGuard | undefined): Connections {
  const dial = buildConnector(guard ? { lookup: guard.lookup } : {});
  const dispatcher = new Agent({
    headersTimeout: stall,
    bodyTimeout: stall,
    maxResponseSize: MOST_BYTES,
    connect(target, done) {
      const refusal = guard?.refusalOf(target.hostname);
      if (refusal) done(refusal, null);
      else dial(target, done);
    },
  });
  // Neither follows a redirect, which would carry the key's header to wherever it points.
  return {
    send: (url, init) => fetch(url, { ...(init as UndiciInit), dispatcher, redirect: 'manual' }),
    post: (url, init) => request(url, { ...init, method: 'POST', dispatcher }),
  };
}
