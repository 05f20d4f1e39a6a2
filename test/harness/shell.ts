import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { jest } from '@jest/globals';
import * as stringWidth from 'string-width';
import { report } from '../../apps/cli/src/failure.js';
import { program } from '../../apps/cli/src/program.js';
import { atEnd, scratchFolder } from './cleanup.js';
import { launch } from './programs.js';

// The CLI requires this ES module, which Jest on Node 20 cannot do.
jest.doMock('string-width', () => stringWidth);

/** A process for each command would take most of the time, so `muster` hands its call over through files. */
const MUSTER = `muster() {
  cat >"$CALL/input"; printf '%s\\0' "$@" >"$CALL/words"; env -0 >"$CALL/variables"
  local code; echo >&3; read -r code <&3
  cat "$CALL/output"; return "$code"
}`;

/** `typed` is what a person types at each prompt. A server is stopped with Ctrl-C once it runs. */
async function runCommand(words, { env, folder, input, typed }) {
  const stdin = Object.assign(new PassThrough(), { isTTY: Boolean(typed) });
  if (!typed) stdin.end(input);
  let output = '';
  const write = (text, ...rest) => {
    output += text;
    if (String(text).includes('Muster is running')) process.emit('SIGINT');
    if (typed && !String(text).endsWith('\n')) setImmediate(() => stdin.write(typed));
    rest.find((done) => typeof done === 'function')?.();
    return true;
  };
  const before = { cwd: process.cwd(), stdin: Object.getOwnPropertyDescriptor(process, 'stdin') };
  const changes = [
    jest.replaceProperty(process, 'env', env).restore,
    ...[process.stdout, process.stderr].map(
      (stream) => jest.spyOn(stream, 'write').mockImplementation(write).mockRestore,
    ),
  ];
  Object.defineProperty(process, 'stdin', { value: stdin, configurable: true });
  process.chdir(folder);
  try {
    await program.parseAsync(words, { from: 'user' }).catch((error) => (process.exitCode = report(error)));
    return { code: process.exitCode ?? 0, output };
  } finally {
    process.exitCode = undefined;
    process.removeAllListeners('SIGINT').removeAllListeners('SIGTERM');
    process.chdir(before.cwd);
    Object.defineProperty(process, 'stdin', before.stdin);
    for (const undo of changes) undo();
  }
}

/**
 * Runs a script in bash, up to its first failure, with the `muster` command running in this process. `typing` gives
 * the answer to a command that asks something, by how the command begins.
 */
export async function shell(script, { folder, env, typing = {} }) {
  const call = scratchFolder();
  const read = (name) => readFileSync(join(call, name), 'utf8');
  const list = (name) => read(name).split('\0').slice(0, -1);
  const bash = launch('bash', ['-euo', 'pipefail', '-c', `${MUSTER}\n${script}`], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, CALL: call, ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const [, stdout, , line] = bash.child.stdio;
  atEnd(() => line.destroy());
  line.on('data', async () => {
    const words = list('words');
    const { code, output } = await runCommand(words, {
      folder,
      env: Object.fromEntries(list('variables').map((entry) => entry.split(/=(.*)/s, 2))),
      input: read('input'),
      typed: Object.entries(typing).find(([start]) => words.join(' ').startsWith(start))?.[1],
    });
    writeFileSync(join(call, 'output'), `$ muster ${words.join(' ')}\n${output}`);
    line.write(`${code}\n`);
  });
  const [code] = await Promise.all([bash.exited, new Promise((resolve) => stdout.once('close', resolve))]);
  return { code, output: bash.output() };
}
