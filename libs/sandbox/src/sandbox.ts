import { randomUUID } from 'node:crypto';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import type { AddressGuard } from '#lib/network';
import type { Environment } from '#lib/settings';
import type { BackEnd } from './back-ends/back-end.js';
import { Capture } from './capture.js';
import { start } from './child.js';
import { SandboxUnavailable, type Child, type Command, type Mount, type Outcome, type RunOptions } from './command.js';
import { entryLine } from './entry.js';
import { limitsFrom, type Limits } from './limits.js';
import { HostProxy } from './proxy.js';
import { chosenBackEnd, type SandboxKind } from './settings.js';

const DEFAULT_TIMEOUT = 10 * 60_000;
const DEFAULT_LIMIT = 1024 * 1024;
const MOST_MOUNTS = 6;

export interface SandboxOptions {
  env: Environment;
  guard: AddressGuard;
  /** The server's own folders, which no command sees even if they lie among the system's. */
  hidden?: string[];
}

/** Runs commands in the back end that the operator chose, and never in another. */
export class Sandbox {
  readonly kind: SandboxKind;
  private readonly make: () => BackEnd;
  private readonly guard: AddressGuard;
  private readonly limits: Limits;
  private readonly running = new Set<Pick<Child, 'kill'>>();
  private backEnd: BackEnd | undefined;

  constructor({ env, guard, hidden = [] }: SandboxOptions) {
    ({ kind: this.kind, make: this.make } = chosenBackEnd(env, hidden));
    this.guard = guard;
    this.limits = limitsFrom(env);
  }

  /** False on `host`, where a person should approve whatever runs. */
  get confines(): boolean {
    return this.kind !== 'host';
  }

  /** Resolves once the command has begun. Throws `SandboxUnavailable` if the sandbox did not start. */
  async spawn(command: Command): Promise<Child> {
    const { hosts = [], signal } = command;
    const backEnd = (this.backEnd ??= this.make());
    const mounts = await mountsOf(command);
    const scratch = await scratchFolder();
    const guard = command.unguarded && !hosts.includes('*') ? undefined : this.guard;
    const proxy = backEnd.proxy && hosts.length > 0 ? new HostProxy(hosts, guard) : undefined;
    const release = async (): Promise<void> => {
      proxy?.close();
      await remove(scratch);
    };
    try {
      const address = await proxy?.listen(backEnd.proxy === 'socket' ? join(scratch, 'proxy') : undefined);
      const launch = backEnd.launch({
        id: `muster-${randomUUID()}`,
        mounts,
        scratch,
        proxy: address,
        limits: this.limits,
      });
      signal?.throwIfAborted();
      const { failure, ...child } = start(launch, entryLine(command, launch.inside));
      const abort = (): void => void child.kill();
      signal?.addEventListener('abort', abort);
      this.running.add(child);
      const exited = child.exited.finally(async () => {
        signal?.removeEventListener('abort', abort);
        await release();
        this.running.delete(child);
      });
      const complaint = await failure;
      if (complaint === undefined) return { ...child, exited, refused: proxy?.refused ?? new Set() };
      signal?.throwIfAborted();
      throw new SandboxUnavailable(`The sandbox did not start: ${complaint.replace(/\.$/, '')}. ${backEnd.advice}`);
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** Runs a command to its end. A failed or timed-out one is an outcome; an aborted one throws the signal's reason. */
  async run({ stdin, timeout = DEFAULT_TIMEOUT, limit = DEFAULT_LIMIT, ...command }: RunOptions): Promise<Outcome> {
    const child = await this.spawn(command);
    const [stdout, stderr, output] = [new Capture(limit), new Capture(limit), new Capture(limit)];
    child.stdout.on('data', (chunk: Buffer) => [stdout, output].forEach((capture) => capture.add(chunk)));
    child.stderr.on('data', (chunk: Buffer) => [stderr, output].forEach((capture) => capture.add(chunk)));
    child.stdin.end(stdin);
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      void child.kill();
    }, timeout);
    const [code] = await Promise.all([child.exited, finished(child.stdout), finished(child.stderr)]);
    clearTimeout(timer);
    command.signal?.throwIfAborted();
    const texts = { stdout: stdout.text(), stderr: stderr.text(), output: output.text() };
    return { code, ...texts, timedOut, cut: output.cut, refused: [...child.refused] };
  }

  /** Tries an empty command, in `folder` if one is given, and says why it did not run. */
  async problem(folder?: string): Promise<string | undefined> {
    const scratch = await scratchFolder();
    try {
      const { code, output } = await this.run({ command: 'true', folder: folder ?? scratch, timeout: 10_000 });
      return code === 0 ? undefined : `The sandbox cannot run a command: ${output.trim() || `exit code ${code}`}.`;
    } catch (error) {
      return (error as Error).message;
    } finally {
      await remove(scratch);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.running].map((child) => child.kill()));
  }
}

async function scratchFolder(): Promise<string> {
  return realpath(await mkdtemp(join(tmpdir(), 'muster-')));
}

/** What a command has made undeletable is left to the system's cleaning of temporary files. */
async function remove(scratch: string): Promise<void> {
  await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
}

/** Outer folders come first, so that a mount within another is not covered by it. */
async function mountsOf({ folder, mounts = [] }: Command): Promise<Mount[]> {
  if (mounts.length > MOST_MOUNTS) throw new Error(`A command can have at most ${MOST_MOUNTS} further folders.`);
  const all = [{ path: folder, writable: true }, ...mounts];
  for (const { path } of all)
    if ((await realpath(path)) !== path)
      throw new Error(`${path} is reached through a link, so no command may use it.`);
  return all.sort((a, b) => a.path.length - b.path.length);
}
