import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

export interface Program extends AsyncDisposable {
  child: ChildProcess;
  /** Resolves with the exit code, which is null after a signal. */
  exited: Promise<number | null>;
  stop(signal: NodeJS.Signals): Promise<unknown>;
  /** The result of `work`, or a failure as soon as the program has ended. */
  whileAlive<T>(work: Promise<T>): Promise<T>;
}

const PATIENCE = 60_000;

/** What is still to be removed if this process ends early. */
const leftovers = new Set<() => void>();
process.on('exit', () => [...leftovers].reverse().forEach((remove) => remove()));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** Starts a program that sees only the PATH of this environment, so that no key or endpoint turns on an exporter. */
export function launch(
  command: string,
  args: string[],
  { lastSignal = 'SIGKILL', env, ...options }: SpawnOptions & { lastSignal?: NodeJS.Signals } = {},
): Program {
  const child = spawn(command, args, {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { PATH: process.env.PATH, TMPDIR: tmpdir(), DO_NOT_TRACK: '1', ...env },
    ...options,
  });
  const kill = (): void => void child.kill(lastSignal);
  leftovers.add(kill);
  const exited = once(child, 'exit').then(
    ([code]) => (leftovers.delete(kill), code as number | null),
    (cause: unknown) => Promise.reject(new Error(`Could not run ${command}. Is it installed?`, { cause })),
  );
  const stop = (signal: NodeJS.Signals): Promise<unknown> => (child.kill(signal), exited);
  const whileAlive = <T>(work: Promise<T>): Promise<T> =>
    Promise.race([
      work,
      exited.then((code) => Promise.reject(new Error(`${command} ended early, with code ${code}.`))),
    ]);
  return { child, exited, stop, whileAlive, [Symbol.asyncDispose]: async () => void (await stop(lastSignal)) };
}

export async function runToEnd(...args: Parameters<typeof launch>): Promise<void> {
  const code = await launch(...args).exited;
  if (code !== 0) throw new Error(`${args[0]} ${args[1].join(' ')} ended with code ${code}.`);
}

export function scratchFolder(): { path: string } & Disposable {
  const path = mkdtempSync(join(tmpdir(), 'muster-bench-'));
  const remove = (): void => {
    leftovers.delete(remove);
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  };
  leftovers.add(remove);
  return { path, [Symbol.dispose]: remove };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Tries again until `attempt` succeeds. After a minute it fails with the last error. */
export async function retried<T>(attempt: () => Promise<T>, pause = 20): Promise<T> {
  for (const end = performance.now() + PATIENCE; ; await delay(pause)) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > end) throw error;
    }
  }
}
