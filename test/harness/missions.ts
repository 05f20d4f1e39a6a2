import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { call, players, submit } from '../../libs/team/src/missions/testing/players.js';
import { scratchFolder } from './cleanup.js';
import { serve } from './server.js';

export * from '../../libs/team/src/missions/testing/players.js';

function textOf({ content }) {
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('\n');
}

/** The players as a mock model's behaviour. */
export function playing(script) {
  const play = players(script);
  return (situation, request) => play(situation, textOf((request.messages ?? situation.messages).at(-1)));
}

export async function serveMissions(script, { env, ...settings } = {}) {
  const muster = await serve({ behave: playing(script), env: { MUSTER_MODEL: 'mock/model', ...env }, ...settings });
  return { ...muster, ...missionsOn(muster) };
}

export function missionsOn({ call }) {
  /** The mission once it has ended or waits for a person. */
  const outcome = (team = 'job') => call('mission.get', { team, wait: 120 });
  return {
    outcome,
    mission: async (input) =>
      outcome((await call('mission.start', { goal: 'Do it.', name: 'job', yes: true, ...input })).team),
    file: async (path, team = 'job') =>
      Buffer.from((await call('workspace.read', { team, path })).data, 'base64').toString(),
    files: async (path, team = 'job') =>
      (await call('workspace.list', { team, path, limit: 1000 })).items.map((item) => item.path),
  };
}

/** A git repository with one commit of these files. */
export function repository(files) {
  const path = realpathSync(scratchFolder());
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
  const identity = ['-c', 'user.name=Pat', '-c', 'user.email=pat@example.com'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: path, env, encoding: 'utf8' }).trim();
  const write = (name, text) => {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text);
  };
  git('init', '--quiet', '--initial-branch=main');
  for (const [name, text] of Object.entries(files)) write(name, text);
  git('add', '--all');
  git('commit', '--quiet', '--message=Begin');
  return { path, git, write };
}

/** Its build holds the two sides to one schema as soon as both exist. Its one dependency needs no registry. */
export const SHOP = {
  'package.json': JSON.stringify({
    name: 'shop',
    type: 'module',
    scripts: { build: 'node build.js', test: 'node --test', lint: 'node lint.js' },
    dependencies: { shout: 'file:vendor/shout' },
  }),
  'package-lock.json': JSON.stringify({
    name: 'shop',
    lockfileVersion: 3,
    packages: {
      '': { name: 'shop', dependencies: { shout: 'file:vendor/shout' } },
      'node_modules/shout': { resolved: 'vendor/shout', link: true },
      'vendor/shout': { version: '1.0.0' },
    },
  }),
  'vendor/shout/package.json': '{"name":"shout","version":"1.0.0","type":"module","main":"index.js"}',
  'vendor/shout/index.js': 'export default (text) => text.toUpperCase();\n',
  'build.js': `import { existsSync } from 'node:fs';
if (existsSync('src/api.js') && existsSync('src/client.js')) {
  const [{ getUser }, { FIELD }] = await Promise.all([import('./src/api.js'), import('./src/client.js')]);
  if (!(FIELD in getUser())) throw new Error('The client reads ' + FIELD + ', which the API does not give.');
}
`,
  'lint.js': `import { existsSync, readdirSync, readFileSync } from 'node:fs';
for (const name of existsSync('src') ? readdirSync('src') : [])
  if (/\\bvar /.test(readFileSync('src/' + name, 'utf8'))) throw new Error('src/' + name + ' uses var.');
`,
  'test/shout.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import shout from 'shout';
test('shouts', () => assert.equal(shout('a'), 'A'));
`,
};

export const api = (field) => `export const getUser = () => ({ ${field}: 'ann' });\n`;
export const client = (field) =>
  `import shout from 'shout';\nexport const FIELD = '${field}';\nexport const greet = (user) => shout(user[FIELD]);\n`;

export const SHOP_PLAN = {
  done: 'The client greets the user that the API gives.',
  contracts: [{ name: 'user', text: 'getUser() gives { name: string }.' }],
  members: [
    { name: 'back', role: 'Builds the API.' },
    { name: 'front', role: 'Builds the client.' },
  ],
  tasks: [
    { name: 'api', subject: 'Add the API', owner: 'back', contracts: ['user'], files: ['src/api.js'] },
    { name: 'client', subject: 'Add the client', owner: 'front', contracts: ['user'], files: ['src/client.js'] },
  ],
  setup: 'npm ci --offline --no-audit --no-fund',
  commands: ['build', 'test', 'lint'].map((name) => ({ name, run: `npm run -s ${name}`, part_of_goal: false })),
};

/** For tests that are not about npm, which takes a second to start each time. */
export const QUICK_PLAN = {
  ...SHOP_PLAN,
  setup: undefined,
  commands: [{ name: 'lint', run: 'test ! -e broken', part_of_goal: false }],
};

/** Claims the task, writes the files with the real file tool, and submits. */
export function deliver(asked, files, ...more) {
  const writes = Object.entries(files).map(([path, content]) => call('file_write', { path, content }));
  return submit(asked, { text: undefined }, ...writes, ...more);
}

export const building = (asked) => deliver(asked, { [`src/${asked.task}.js`]: { api, client }[asked.task]('name') });
