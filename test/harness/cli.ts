import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { auditProcessAtEnd } from './audit.js';
import { scratchFolder } from './cleanup.js';
import { launch } from './programs.js';
import { eventually } from './waiting.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = join(ROOT, 'dist/apps/cli/src/main.js');

/** Node cannot make a pseudo-terminal by itself. */
const IN_TERMINAL = `import os, pty, sys
sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))`;

/**
 * The built `muster` command, in a scratch working folder with a scratch data folder. It sees none of this machine's
 * environment but its PATH. For a server from `serve()`, give `{ MUSTER_URL: url, MUSTER_TOKEN: token }`.
 * Its store, if it makes one, is verified and replayed when the test ends.
 */
export function cli(environment = {}, main = MAIN) {
  const folder = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: folder, MUSTER_DATA: join(folder, 'data'), ...environment };
  auditProcessAtEnd(env);

  /**
   * Starts the command. `input` is all of its standard input. With `terminal`, which needs python3, it runs in a
   * pseudo-terminal, and `type` is the keyboard.
   */
  function start(args, { input = '', env: more, terminal = false } = {}) {
    const [command, ...rest] = [...(terminal ? ['python3', '-c', IN_TERMINAL] : []), process.execPath, main, ...args];
    const running = launch(command, rest, { cwd: folder, env: { ...env, ...more }, stdio: 'pipe' });
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      running.child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
    if (input !== null && !terminal) running.child.stdin.end(input);
    const ended = new Promise((resolve) => running.child.once('close', (code) => resolve({ code, ...printed })));
    const printing = (pattern) => eventually(() => running.output().match(pattern));
    return { ...running, ended, printing, type: (keys) => running.child.stdin.write(keys) };
  }

  return {
    folder,
    env,
    data: env.MUSTER_DATA,
    start,
    /** Runs the command to its end, and gives `{ code, stdout, stderr }`. */
    run: (...args) => start(args).ended,
    /** What the command prints with `--json`. It must succeed. */
    async json(...args) {
      const { code, stdout, stderr } = await start(['--json', ...args]).ended;
      if (code !== 0) throw new Error(`muster ${args.join(' ')} exited with ${code}: ${stderr}`);
      return JSON.parse(stdout);
    },
    /** `muster serve` on a free port, once it listens. */
    async serve(args = [], options = {}) {
      const server = start(['serve', '--port', '0', ...args], options);
      const [, url, token] = await server.printing(/is running: (http:\/\/[^/]+)\/(?:#token=(\S+))?\n/);
      return { ...server, url, token: token ?? options.env?.MUSTER_TOKEN ?? env.MUSTER_TOKEN };
    },
    /** Writes a file in the working folder, as JSON unless it is text or bytes, and gives its name. */
    write(name, content) {
      writeFileSync(join(folder, name), content.constructor === Object ? JSON.stringify(content) : content);
      return name;
    },
  };
}
