import type { Readable, Writable } from 'node:stream';

export interface Command {
  /** A line for `/bin/sh`, or a program and its arguments. */
  command: string | string[];
  /** What it may read and write, at the same path as outside. No link may be part of the path. */
  folder: string;
  /** Where it starts, relative to `folder`. */
  cwd?: string;
  /** Up to six further folders, read-only unless said otherwise. */
  mounts?: Mount[];
  /** `example.com` (ports 80 and 443), `example.com:8080`, `*.example.com` or `*`. With none there is no network. */
  hosts?: string[];
  /** The operator chose the hosts, so they may be private addresses. Not with `*`, where the command chooses. */
  unguarded?: boolean;
  /** Its whole environment, but for `PATH`, `HOME`, `TMPDIR`, `LANG` and the proxy's address. */
  env?: Record<string, string>;
  /** Kills it. */
  signal?: AbortSignal;
}

export interface Mount {
  path: string;
  writable?: boolean;
}

export interface Child {
  stdin: Writable;
  /** Both must be read, or the command stalls. */
  stdout: Readable;
  stderr: Readable;
  /** The exit code, which is 128 plus the signal's number if it was killed. Never rejects. */
  exited: Promise<number>;
  /** The hosts that it asked for and was refused, so far. */
  refused: ReadonlySet<string>;
  /** Ends it with all that it started. */
  kill(): Promise<void>;
}

export interface RunOptions extends Command {
  stdin?: string | Uint8Array;
  /** In milliseconds. The default is 10 minutes. */
  timeout?: number;
  /** How many bytes of each stream are kept, half from its start and half from its end. The default is 1 MiB. */
  limit?: number;
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
  /** Both streams, in order of arrival. */
  output: string;
  timedOut: boolean;
  /** Output was left out. */
  cut: boolean;
  refused: string[];
}

/** The command never began. The message says what to do about it. */
export class SandboxUnavailable extends Error {
  override readonly name = 'SandboxUnavailable';
}
