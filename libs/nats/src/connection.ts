import type { ConnectionOptions } from 'nats';

/** Nodes get their replies under this prefix, so that a server's permissions can keep clients from reading them. */
export const NODE_INBOX = '_INBOX_muster';

/**
 * How a node connects. `url` may list several servers with commas, and the first may carry `user:password@` or
 * `token@`. The first attempt fails at once, so that a wrong URL shows at the start; later ones never give up.
 */
export function connectionOptions(url: string, name = 'muster'): ConnectionOptions {
  const servers = url.split(',').map(serverUrl);
  const [user, pass] = [servers[0]?.username, servers[0]?.password].map((part) => part && decodeURIComponent(part));
  return {
    name,
    servers: servers.map(({ host }) => host),
    ...(pass ? { user, pass } : user && { token: user }),
    ...(servers[0]?.protocol === 'tls:' && { tls: {} }),
    inboxPrefix: NODE_INBOX,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    ignoreAuthErrorAbort: true,
    pingInterval: 5000,
    noAsyncTraces: true,
  };
}

function serverUrl(given: string): URL {
  const url = URL.parse(given.includes('://') ? given.trim() : `nats://${given.trim()}`);
  // The URL is left out of the message, since it may hold a password.
  if (!url?.host || !['nats:', 'tls:'].includes(url.protocol))
    throw new Error('A NATS URL looks like nats://USER:PASSWORD@HOST:4222, or tls://HOST:4222.');
  return url;
}

/**
 * Whether a subject that a stranger named may be published to. NATS checks no permission on a reply subject, so
 * without this a client could have a node speak for it. `_R_` and `_GR_` are replies across accounts and gateways.
 */
export function isInbox(subject: string | undefined): subject is string {
  return /^(_INBOX[\w-]{0,64}|_R_|_GR_)(\.[\w-]{1,64}){1,8}$/.test(subject ?? '');
}
