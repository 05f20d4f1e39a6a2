import { resolve } from 'node:path';
import type { Command } from './command.js';
import { quoted, shellLine } from './shell.js';

/**
 * What every back end starts. The command and its environment arrive as the first line of standard input, so no
 * process list shows them, and a variable such as `LD_PRELOAD` takes effect only once inside.
 */
export const ENTRY = ['/bin/sh', '-c', `nl=$(printf '\\n.'); nl=\${nl%.}; IFS= read -r line && eval "$line"`];

/** The first byte of standard output. It tells a sandbox that did not start from a command that failed. */
export const STARTED = '+';

/** A sandbox with a network of its own finds the proxy here. */
const BRIDGE_PORT = 3128;

const BRIDGE = `
  const net = require('node:net');
  net.createServer({ allowHalfOpen: true }, (near) => {
    const far = net.connect({ path: process.argv[1], allowHalfOpen: true });
    require('node:stream').pipeline(near, far, near, () => {});
  }).listen(${BRIDGE_PORT}, '127.0.0.1', () => console.log('listening on'));`;

const LOOPBACK = ['localhost', '127.0.0.1'];

/** How things look from within. */
export interface Inside {
  /** Comes before the `PATH` that the back end gives. */
  path: string[];
  /** A folder that goes away with the command. */
  scratch: string;
  /** The proxy's port on loopback, or its socket. */
  proxy: number | string | undefined;
  /** What carries the proxy's socket to a port. Node takes far longer to start, but an image may have no socat. */
  bridge?: 'node';
}

export function entryLine(
  { command, folder, cwd = '.', env = {}, hosts = [] }: Command,
  { path, scratch, proxy, bridge }: Inside,
): string {
  const variables = { HOME: scratch, TMPDIR: scratch, LANG: 'C.UTF-8', ...proxyVariables(proxy, hosts), ...env };
  const strange = Object.keys(variables).find((name) => !/^[a-z_]\w*$/i.test(name));
  if (strange !== undefined) throw new Error(`${JSON.stringify(strange)} cannot be the name of a variable.`);
  const steps = [
    `export PATH=${quoted(path.map((entry) => `${entry}:`).join(''))}"$PATH"`,
    typeof proxy === 'string' && bridgeTo(proxy, bridge),
    `printf ${STARTED}`,
    `cd ${quoted(resolve(folder, cwd))}`,
    `set -- ${shellLine(typeof command === 'string' ? ['/bin/sh', '-c', command] : command)}`,
    `export ${shellLine(Object.entries(variables).map(([name, value]) => `${name}=${value}`))}`,
    'exec "$@"',
  ];
  return `${steps.filter(Boolean).join(' && ').replaceAll('\n', `'"$nl"'`)}\n`;
}

function bridgeTo(socket: string, bridge: Inside['bridge']): string {
  const listen = `TCP-LISTEN:${BRIDGE_PORT},bind=127.0.0.1,fork,backlog=256`;
  // Without -t, an answer has half a second once its request has ended.
  const socat = ['socat', '-d', '-d', '-t', '1800', listen, `UNIX-CONNECT:${socket}`];
  const argv = bridge === 'node' ? ['node', '-e', BRIDGE, socket] : socat;
  const fail = `echo '${argv[0]} did not start, which a command with hosts needs' >&2; false`;
  return `{ { ${shellLine(argv)} </dev/null 2>&1 & } | grep -q 'listening on' || { ${fail}; }; }`;
}

function proxyVariables(proxy: Inside['proxy'], hosts: string[]): Record<string, string> {
  if (proxy === undefined) return {};
  const url = `http://127.0.0.1:${typeof proxy === 'number' ? proxy : BRIDGE_PORT}`;
  // Loopback is the sandbox's own, unless the server's is among the hosts.
  const direct = LOOPBACK.filter((name) => !hosts.some((host) => host.split(':')[0] === name)).join();
  const lower = { http_proxy: url, https_proxy: url, no_proxy: direct };
  const upper = Object.entries(lower).map(([name, value]) => [name.toUpperCase(), value] as const);
  return { ...lower, ...Object.fromEntries(upper), NODE_USE_ENV_PROXY: '1' };
}
