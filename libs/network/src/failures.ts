import { Refusal } from '#lib/rules';
import { AddressRefused } from './address-guard.js';

interface Cause {
  message?: string;
  code?: unknown;
  syscall?: string;
  errors?: Cause[];
  cause?: Cause;
}

const HANDSHAKE = /^UND_ERR_CONNECT_TIMEOUT$|CERT|^ERR_SSL_WRONG_VERSION|^UNABLE_TO_/;

function rootOf(error: Cause): Cause {
  const below = error instanceof Refusal ? undefined : (error.cause ?? error.errors?.[0]);
  return below ? rootOf(below) : error;
}

/** `fetch` says only "fetch failed", and keeps the reason further down. */
export function reasonOf(error: unknown): string {
  const { message, code } = rootOf(error as Cause);
  return (message || String(code ?? error)).replace(/\.?\s*$/, '.');
}

/** Whether a request failed before any of it left, so that it certainly had no effect. */
export function neverLeft(error: unknown): boolean {
  const root = rootOf(error as Cause);
  if (root instanceof AddressRefused || root instanceof Refusal) return true;
  return root.syscall === 'connect' || root.syscall === 'getaddrinfo' || HANDSHAKE.test(String(root.code));
}

/** Whether the guard refused the address, which trying again will not change. */
export function wasGuarded(error: unknown): boolean {
  return rootOf(error as Cause) instanceof AddressRefused;
}
