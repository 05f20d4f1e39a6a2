import { execFile, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { constants } from 'node:os';
import { PassThrough } from 'node:stream';
import { promisify } from 'node:util';
import type { Launch } from './back-ends/back-end.js';
import { Capture } from './capture.js';
import type { Child } from './command.js';
import { pipesOnly } from './descriptors.js';
import { STARTED } from './entry.js';

/** How long the pipes of an ended command stay open, for a reader that lags or a process that got away. */
const LINGER = 2000;

export interface Started extends Omit<Child, 'refused'> {
  /** Nothing once the command has begun, or else what its sandbox said. */
  failure: Promise<string | undefined>;
}

/** Starts a back end's program in a process group of its own, and hands it the command. */
export function start({ argv: [program = '', ...args], env, stop }: Launch, line: string): Started {
  const child = spawn(program, args, {
    env,
    cwd: '/',
    detached: true,
    stdio: pipesOnly(),
  }) as ChildProcessWithoutNullStreams;
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const complaint = new Capture(2000);
  const note = (chunk: Buffer): void => complaint.add(chunk);
  let ended = false;

  function killGroup(): void {
    try {
      if (child.pid && !ended) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing of it was left.
    }
  }

  child.on('error', (error) => note(Buffer.from(error.message)));
  child.stderr.on('data', note).pipe(stderr, { end: false });
  // A command need not read its input.
  child.stdin.on('error', () => undefined).write(line);
  const exited = new Promise<number>((resolve) => {
    let linger: NodeJS.Timeout | undefined;
    child.on('exit', () => {
      killGroup();
      ended = true;
      linger = setTimeout(() => setImmediate(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy())), LINGER);
    });
    child.on('close', (code, signal) => {
      clearTimeout(linger);
      for (const stream of [stdout, stderr]) stream.end();
      resolve(signal ? 128 + constants.signals[signal] : (code ?? 1));
    });
  });
  const failure = new Promise<string | undefined>((resolve) => {
    child.stdout.once('data', (first: Buffer) => {
      child.stderr.off('data', note);
      stdout.write(first.subarray(STARTED.length));
      child.stdout.pipe(stdout, { end: false });
      resolve(undefined);
    });
    void exited.then((code) => resolve(complaint.text().trim() || `it ended with code ${code}`));
  });

  async function kill(): Promise<void> {
    const [stopper, ...words] = ended ? [] : (stop ?? []);
    killGroup();
    if (stopper) await promisify(execFile)(stopper, words, { env, timeout: 30_000 }).catch(() => undefined);
    await exited;
  }

  return { stdin: child.stdin, stdout, stderr, exited, failure, kill };
}
