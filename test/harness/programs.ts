import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { atEnd } from './cleanup.js';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

const HOW_TO_GET = {
  postgres: 'apt-get install postgresql',
  'nats-server': 'apt-get install nats-server',
  python3: 'apt-get install python3',
  git: 'apt-get install git',
  node24: 'link a Node 24 binary into the PATH under this name',
  chromium: 'apt-get install chromium',
  bwrap: 'apt-get install bubblewrap',
  socat: 'apt-get install socat',
  curl: 'apt-get install curl',
  ssh: 'apt-get install openssh-client',
  sshd: 'apt-get install openssh-server',
  Xvnc: 'apt-get install tigervnc-standalone-server',
  xdotool: 'apt-get install xdotool',
  xfwm4: 'muster screen install',
  grpcurl: 'micromamba install -c conda-forge grpcurl',
  buf: 'micromamba install -c conda-forge buf',
  prometheus: 'micromamba install -c conda-forge prometheus',
  promtool: 'micromamba install -c conda-forge prometheus',
  etcd: 'micromamba install -c conda-forge etcd',
  'kube-apiserver': 'micromamba install -c conda-forge kubernetes-server',
  kubectl: 'micromamba install -c conda-forge kubernetes-client',
};

/** The path of a program, if it is on the PATH or where Debian puts it. */
export function program(name) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort().reverse() : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
    ...process.env.PATH.split(delimiter),
    '/usr/sbin',
  ];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** `describe`, for tests that need these programs. Without one they are skipped and say so, and in CI they fail. */
export function describeWith(programs, title, tests) {
  const missing = programs.filter((name) => !program(name));
  if (missing.length === 0) return describe(title, tests);
  const why = `"${title}" needs ${missing.map((name) => `${name} (${HOW_TO_GET[name]})`).join(' and ')}.`;
  if (process.env.CI === 'true') return it(title, () => Promise.reject(new Error(why)));
  process.stderr.write(`Skipped: ${why}\n`);
  return describe.skip(title, tests);
}

const PORTS_PER_WORKER = 1000;
const FIRST_PORT = 12_000 + (Number(process.env.JEST_WORKER_ID ?? 0) % 20) * PORTS_PER_WORKER;
let lastPort = randomInt(PORTS_PER_WORKER);

/**
 * A port that stays free until it is used, and while its server restarts. The system gives those from 32768 up to any
 * connection or server that asks, so these lie below, and each worker has its own.
 */
export async function freePort() {
  for (;;) {
    const port = FIRST_PORT + (++lastPort % PORTS_PER_WORKER);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}

/** Starts a process that is ended with the test. `output()` is all that it has printed. */
export function launch(command, args, { lastSignal = 'SIGKILL', ...options } = {}) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const exited = new Promise((resolve) => child.once('exit', (code) => resolve(code)).once('error', resolve));
  const stop = (signal = lastSignal) => {
    child.kill(signal);
    return exited;
  };
  atEnd(() => stop());
  return { child, exited, stop, output: () => output };
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
