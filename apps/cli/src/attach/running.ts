import { spawn } from 'node:child_process';
import { Failure } from '../failure.js';

/** More than any message may have, so that the team's own limit is the one that is usually met. */
const MOST_BYTES = 1024 * 1024;
/** How long a command has to end by itself once it was asked to. */
const GRACE = 3000;

export type Outcome = { text: string } | { error: string };

/** Runs a command to its end, or until `signal` fires. Whatever it started ends with it. */
export function runCommand(
  [program = '', ...args]: string[],
  input: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Outcome> {
  const child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'inherit'], detached: true });
  const chunks: Buffer[] = [];
  let bytes = 0;
  let lastResort: NodeJS.Timeout | undefined;

  function signalAll(name: NodeJS.Signals): void {
    try {
      if (child.pid) process.kill(-child.pid, name);
    } catch {
      // They have all ended.
    }
  }
  function stop(): void {
    signalAll('SIGTERM');
    lastResort ??= setTimeout(() => {
      signalAll('SIGKILL');
      child.stdout.destroy();
    }, GRACE);
  }

  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  // A command need not read its input.
  child.stdin.on('error', () => undefined).end(input);
  child.stdout.on('data', (chunk: Buffer) => ((bytes += chunk.length) > MOST_BYTES ? stop() : chunks.push(chunk)));
  child.once('exit', stop);
  return new Promise<Outcome>((resolve, reject) => {
    child.once('error', (error) => reject(new Failure(`Cannot run ${program}: ${error.message}`)));
    child.once('close', (code, killedBy) => {
      if (bytes > MOST_BYTES) resolve({ error: `The command printed more than ${MOST_BYTES} bytes.` });
      else if (code === 0) resolve({ text: Buffer.concat(chunks).toString() });
      else resolve({ error: killedBy ? `The command was ended by ${killedBy}.` : `The command exited with ${code}.` });
    });
  }).finally(() => {
    clearTimeout(lastResort);
    signal.removeEventListener('abort', stop);
  });
}
