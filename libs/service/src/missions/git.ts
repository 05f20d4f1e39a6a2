import { execFile } from 'node:child_process';
import type { Readable } from 'node:stream';

/** No setting of this machine's users counts, and nothing that a repository holds is run. */
const ENVIRONMENT = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ALLOW_PROTOCOL: 'file',
  LC_ALL: 'C',
};
const SETTINGS = [
  ...['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.quotePath=false', 'gc.auto=0'],
  // The log refers to these objects, so they must be on disk before it does.
  ...['maintenance.auto=false', 'core.fsync=committed', 'core.fsyncMethod=batch'],
].flatMap((setting) => ['-c', setting]);
const MOST_OUTPUT = 256 * 1024 * 1024;

export interface GitOptions {
  signal?: AbortSignal;
  input?: string | Readable;
  env?: Record<string, string>;
  /** An exit code that is an answer, and no failure. */
  allow?: number;
}

/** Runs git on the server itself. The folder must be one that no member can write to. */
export function git(folder: string, args: string[], { signal, input, env, allow }: GitOptions = {}): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { signal, env: { PATH: process.env.PATH, ...ENVIRONMENT, ...env }, maxBuffer: MOST_OUTPUT };
    const child = execFile(
      'git',
      ['-C', folder, ...SETTINGS, ...args],
      { ...options, encoding: 'buffer' },
      (error, stdout, stderr) => {
        if (!error || (allow !== undefined && error.code === allow)) resolve(stdout);
        else if (error.code === 'ENOENT') reject(new Error('git is not installed on the server.'));
        else reject(new Error(`git ${args[0]}: ${stderr.toString().trim() || error.message}`));
      },
    );
    // Why git stopped reading is in its exit code.
    const stdin = child.stdin?.on('error', () => undefined);
    if (stdin && typeof input === 'object') input.pipe(stdin);
    else stdin?.end(input);
  });
}

export async function gitText(...given: Parameters<typeof git>): Promise<string> {
  return (await git(...given)).toString().trimEnd();
}
