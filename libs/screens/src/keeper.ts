import type { Writable } from 'node:stream';
import { FRAME, framing } from './frames.js';

/** A script for `/bin/sh` with its arguments, or a Unix socket in the keeper's temporary folder. */
export type Job = { script: string; args: string[] } | { socket: string };

/** Every process of a screen has this variable, so those that left its process group can still be found. */
export const MARK = 'MUSTER_SCREEN';

/** Kills the processes whose mark is `$1`, until none is left. */
export const SWEEP = `PATH=/usr/bin:/bin; for round in 1 2 3 4 5; do
  found=$(grep -lsxzF "${MARK}=$1" /proc/[0-9]*/environ | cut -d/ -f3)
  [ -z "$found" ] && break; kill -9 $found 2>/dev/null; sleep 0.05
done`;

/**
 * The first process of a screen, wherever that runs. It starts programs and opens sockets for the server over its
 * standard streams, which is all that every sandbox has. When its input ends, as it does if the server is killed, it
 * ends everything. It is sent as text, so it may use nothing from outside itself.
 */
function keep(load: NodeJS.Require, frames: typeof framing, kinds: typeof FRAME, mark: string, sweep: string): void {
  const { spawn, spawnSync } = load('node:child_process') as typeof import('node:child_process');
  const { connect } = load('node:net') as typeof import('node:net');
  const channels = new Map<number, { input: Writable; close(): void }>();
  const ignore = (): void => undefined;

  const send = frames(process.stdin, process.stdout, (id, kind, body) => {
    if (kind === kinds.open) open(id, JSON.parse(body.toString()) as Job);
    else if (kind === kinds.data) channels.get(id)?.input.write(body);
    else if (kind === kinds.end) channels.get(id)?.input.end();
    else channels.get(id)?.close();
  });

  function open(id: number, job: Job): void {
    const data = (chunk: Buffer): void => send(id, kinds.data, chunk);
    const complain = (what: Buffer | Error): void => send(id, kinds.complaint, Buffer.from(String(what)));
    const closed = (code: number): void => {
      if (channels.delete(id)) send(id, kinds.close, Buffer.from([code]));
    };
    if ('socket' in job) {
      const socket = connect(`${process.env.TMPDIR}/${job.socket}`).on('data', data).on('error', complain);
      channels.set(id, {
        input: socket.on('close', (failed) => closed(Number(failed))),
        close: () => socket.destroy(),
      });
      return;
    }
    const child = spawn('/bin/sh', ['-c', job.script, 'sh', ...job.args]).on('error', complain);
    child.on('close', (code) => closed(code ?? 1)).stdout.on('data', data);
    child.stderr.on('data', complain);
    channels.set(id, { input: child.stdin.on('error', ignore), close: () => child.kill() });
  }

  function leave(): void {
    const options = { env: {}, stdio: 'ignore' } as const;
    spawnSync('/bin/sh', ['-c', `${sweep}; kill -9 0`, 'sh', mark], options);
    process.exit();
  }

  // Set here, so that its children have it and the sweep spares the keeper itself.
  process.env.MUSTER_SCREEN = mark;
  process.stdin.on('close', leave);
  process.stdout.on('error', leave);
}

/** The keeper, for `node -e`. */
export function keeperSource(mark: string): string {
  const values = [FRAME, mark, SWEEP].map((value) => JSON.stringify(value));
  return `(${keep.toString()})(require, ${framing.toString()}, ${values.join(', ')})`;
}
