import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { scratchFolder } from './harness/cleanup.js';
import { cli, ROOT } from './harness/cli.js';

const PATIENCE = 600_000;
const SQLITE_BINARY = join(ROOT, 'node_modules/better-sqlite3/build/Release/better_sqlite3.node');

// What `npm test` puts in the environment would point npm back at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/i.test(name)),
);

/**
 * SQLite can take minutes to compile, so the checkout's binary is put in its place. Every other script runs:
 * --ignore-scripts would also skip the build that an install from git depends on.
 */
const SCRIPT_SHELL = `#!/bin/sh
[ "$npm_package_name" = better-sqlite3 ] || exec /bin/sh "$@"
mkdir -p build/Release && cp "$SQLITE_BINARY" build/Release/
`;

beforeEach(() => {
  const shell = join(scratchFolder(), 'shell');
  writeFileSync(shell, SCRIPT_SHELL, { mode: 0o755 });
  Object.assign(env, { SQLITE_BINARY, npm_config_script_shell: shell });
});

async function run(cwd, command, ...args) {
  const quick = { npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
  return (await promisify(execFile)(command, args, { cwd, env: { ...env, ...quick } })).stdout;
}

/** The checkout's tracked files as they are now, with nothing built, so that packing cannot disturb other tests. */
async function copyOfCheckout() {
  const copy = scratchFolder();
  const deleted = (await run(ROOT, 'git', 'ls-files', '-z', '--deleted')).split('\0');
  for (const file of (await run(ROOT, 'git', 'ls-files', '-z')).split('\0'))
    if (file && !deleted.includes(file)) cpSync(join(ROOT, file), join(copy, file));
  return copy;
}

async function installAndTry(source) {
  const project = join(scratchFolder(), 'my project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"private": true}');
  await run(project, 'npm', 'install', source);

  expect(existsSync(join(project, 'node_modules/muster/dist/console/index.html'))).toBe(true);
  const bin = join(project, 'node_modules/.bin/muster');
  expect(await run(project, bin, '--version')).toMatch(/^\d+\.\d+\.\d+/);
  const muster = cli({}, bin);
  expect(await muster.run('init')).toMatchObject({ code: 0, stderr: '' });
  expect(await muster.run('run', 'team.yaml', 'Write a short piece on EV batteries')).toMatchObject({
    code: 0,
    stderr: '',
    stdout: expect.stringMatching(/Two batteries[^]*settled · 5 turns/),
  });
}

it(
  'works when installed from a tarball',
  async () => {
    const copy = await copyOfCheckout();
    // Packing builds only what has changed since. The other test builds from nothing.
    cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
    const tarball = (await run(copy, 'npm', 'pack', '--silent')).trim().split('\n').at(-1);
    await installAndTry(join(copy, tarball));
  },
  PATIENCE,
);

it(
  'works when installed from a git URL',
  async () => {
    const copy = await copyOfCheckout();
    await run(copy, 'git', 'init', '--quiet');
    await run(copy, 'git', 'add', '--all');
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
    await run(copy, 'git', ...identity, 'commit', '--quiet', '--message', 'All of it');
    await installAndTry(`git+${pathToFileURL(copy)}`);
  },
  PATIENCE,
);
