import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { scratchFolder } from './harness/cleanup.js';
import { cli, ROOT } from './harness/cli.js';

const PATIENCE = 900_000;
const SQLITE_BINARY = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';

// What `npm test` puts in the environment would point npm back at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/i.test(name)),
);

/**
 * SQLite takes minutes to compile, so the checkout's binary is put in its place. The build does run, as npm's own
 * step, but starts from the checkout's, which saves most of a minute.
 */
const SCRIPT_SHELL = `#!/bin/sh
case "$npm_package_name $npm_lifecycle_event" in
  'better-sqlite3 install') mkdir -p build/Release && exec cp "$CHECKOUT/${SQLITE_BINARY}" build/Release/ ;;
  'muster prepare') [ -d dist ] || cp -R "$CHECKOUT/dist" . ;;
esac
exec /bin/sh "$@"
`;

beforeEach(() => {
  const shell = join(scratchFolder(), 'shell');
  writeFileSync(shell, SCRIPT_SHELL, { mode: 0o755 });
  Object.assign(env, { CHECKOUT: ROOT, npm_config_script_shell: shell });
});

async function run(cwd, command, ...args) {
  const quick = { npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
  return (await promisify(execFile)(command, args, { cwd, env: { ...env, ...quick } })).stdout;
}

/** The checkout's tracked files as they are now, with nothing built. */
async function copyOfCheckout() {
  const copy = scratchFolder();
  const deleted = (await run(ROOT, 'git', 'ls-files', '-z', '--deleted')).split('\0');
  for (const file of (await run(ROOT, 'git', 'ls-files', '-z')).split('\0'))
    if (file && !deleted.includes(file)) cpSync(join(ROOT, file), join(copy, file));
  return copy;
}

async function installAndTry(project, source) {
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
  'works when installed from a git URL, and from a tarball',
  async () => {
    const project = join(scratchFolder(), 'my project');
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{"private": true}');

    const copy = await copyOfCheckout();
    await run(copy, 'git', 'init', '--quiet');
    await run(copy, 'git', 'add', '--all');
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
    await run(copy, 'git', ...identity, 'commit', '--quiet', '--message', 'All of it');
    await installAndTry(project, `git+${pathToFileURL(copy)}`);

    // The dependencies are the same, and stay where they are.
    rmSync(join(project, 'node_modules/muster/dist'), { recursive: true });
    const packed = await run(ROOT, 'npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', copy);
    await installAndTry(project, join(copy, packed.trim().split('\n').at(-1)));
  },
  PATIENCE,
);
