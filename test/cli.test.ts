import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { atEnd } from './harness/cleanup.js';
import { cli, ROOT } from './harness/cli.js';
import { call } from './harness/mock-model.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith, freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const EXAMPLE = join(ROOT, 'examples/newsroom.yaml');

async function withServer(settings) {
  const server = await serve(settings);
  const muster = cli({ MUSTER_URL: server.url, MUSTER_TOKEN: server.token });
  /** What the command prints for people. It must succeed. */
  const text = async (...args) => {
    const { code, stdout, stderr } = await muster.run(...args);
    expect({ code, stderr }).toMatchObject({ code: 0 });
    return stdout;
  };
  return { server, muster, text };
}

it('exits with 2 for bad usage or a bad file, and touches no store', async () => {
  const muster = cli();
  const bad = muster.write('bad.yaml', 'name: t\nagent:\n  - name: a\n');
  for (const [args, message] of [
    [['rnu'], 'Did you mean run?'],
    [['run', EXAMPLE], "missing required argument 'message'"],
    [['run', EXAMPLE, ' '], 'The message is empty.'],
    [['run', 'none.yaml', 'hi'], 'none.yaml: This file cannot be read'],
    [['run', bad, 'hi'], 'bad.yaml:2:1: agent is not a known key. Did you mean "agents"?'],
    [['serve', '--team', bad], 'bad.yaml:2:1'],
    [['serve', '--port', '70000'], 'at most 65535'],
    [['chat', 'watch', 't', 'x'], 'must be a whole number'],
  ]) {
    expect(await muster.run(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  }
  expect(existsSync(muster.data)).toBe(false);
});

describeWith(['python3'], 'on a terminal', () => {
  it('stops a list after 200 rows and says so, while a pipe and --json get every row', async () => {
    const { server, muster, text } = await withServer();
    await server.team('t', ['a']);
    const put = (at) => server.call('state.put', { team: 't', key: `key-${at}`, value: at });
    const onTerminal = async (...args) => (await muster.start(args, { terminal: true }).ended).stdout;
    const rowsIn = (printed) => printed.match(/key-\d+/g).length;
    for (let at = 0; at < 200; at++) await put(at);
    const whole = await onTerminal('state', 'list', 't');
    expect([rowsIn(whole), whole.includes('the first')]).toEqual([200, false]);

    await put(200);
    const cut = await onTerminal('state', 'list', 't');
    expect([rowsIn(cut), cut]).toEqual([200, expect.stringContaining('These are the first 200. For all of them')]);
    expect(rowsIn(await text('state', 'list', 't'))).toBe(201);
    expect(rowsIn(await onTerminal('--json', 'state', 'list', 't'))).toBe(201);
  });

  it('keeps the open tasks and the latest versions in a list that it cuts', async () => {
    const { server, muster } = await withServer();
    await server.team('t', ['a']);
    for (let id = 1; id <= 205; id++) {
      await server.call('state.put', { team: 't', key: 'k', value: `value-${id}` });
      await server.call('task.create', { team: 't', subject: `task-${id}` });
      if (id < 205) await server.call('task.update', { team: 't', id, status: 'cancelled' });
    }
    const onTerminal = async (...args) =>
      (await muster.start(args, { terminal: true }).ended).stdout.match(/(?<=(?:task|value)-)\d+/g).map(Number);
    const run = (length, at) => Array.from({ length }, (_, place) => at(place));
    expect(await onTerminal('task', 'list', 't')).toEqual([205, ...run(199, (place) => place + 1)]);
    expect(await onTerminal('state', 'history', 't', 'k')).toEqual(run(200, (place) => 205 - place));
    const pages = server.client.all('state.history', { team: 't', key: 'k', newest_first: true, limit: 50 });
    const versions = [];
    for await (const { version } of pages) versions.push(version);
    expect(versions).toEqual(run(205, (place) => 205 - place));
  });
});

it('loads no heavy module to print its help', async () => {
  const { code, stdout, stderr } = await cli().start(['--help'], { env: { NODE_DEBUG: 'esm' } }).ended;
  expect([code, stdout]).toEqual([0, expect.stringContaining('Examples:')]);
  expect(stderr).toContain('node_modules/commander');
  expect(stderr.match(/node_modules\/(@nestjs|typeorm|class-validator|yaml|ajv|pino)\b/)?.[0]).toBeUndefined();
});

it('writes a starter file, and overwrites nothing', async () => {
  const muster = cli();
  expect((await muster.run('init')).stdout).toContain('muster run team.yaml');
  expect((await muster.run('team', 'check', 'team.yaml')).stdout).toBe('newsroom: 3 members, no mistakes.\n');
  muster.write('team.yaml', 'mine');
  expect(await muster.run('init')).toMatchObject({ code: 1, stderr: expect.stringContaining('already there') });
  expect(readFileSync(join(muster.folder, 'team.yaml'), 'utf8')).toBe('mine');
});

it('serves with a link that signs in, unless the token was given, and closes at a signal', async () => {
  const muster = cli();
  const { url, token, stop } = await muster.serve(['--team', EXAMPLE]);
  const response = await fetch(`${url}/v1/teams/newsroom`, { headers: { authorization: `Bearer ${token}` } });
  expect(await response.json()).toMatchObject({ entry: 'editor' });
  expect(await cli().run('serve', '--port', new URL(url).port)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: .*Choose another port.*\n$/),
  });
  expect(await stop('SIGINT')).toBe(0);
  expect(readdirSync(muster.data)).not.toContain('server.json');

  const given = await muster.serve([], { env: { MUSTER_TOKEN: 'mst_given-by-the-operator' } });
  expect(await given.stop('SIGTERM')).toBe(0);
  expect(given.output()).not.toContain('mst_');
});

it('waits for a call in flight at the first signal, and leaves at once at a second', async () => {
  const called = latch();
  const silent = createServer(called.open).listen(0, '127.0.0.1');
  atEnd(() => silent.close().closeAllConnections());
  await once(silent, 'listening');
  const url = `http://127.0.0.1:${silent.address().port}/v1`;
  const muster = cli({ MUSTER_COMPATIBLE_URL: url, MUSTER_MODEL: 'compatible/m', MUSTER_GRACE_SECONDS: '600' });
  const { child, printing, exited } = await muster.serve(['--team', EXAMPLE]);
  await muster.json('chat', 'post', 'newsroom', 'go', '--no-watch');
  await called.opened;
  child.kill('SIGTERM');
  await printing(/Finishing the calls/);
  await eventually(() => !child.kill('SIGTERM'));
  expect(await exited).toBe(143);
});

describeWith(['postgres'], 'on Postgres', () => {
  it('keeps the token out of what may be a log', async () => {
    const muster = cli({
      MUSTER_DATABASE_URL: (await startPostgres()).url,
      MUSTER_SECRET: 'a secret that is long enough',
    });
    const { printing, output } = await muster.serve();
    await printing(/Store +Postgres/);
    expect(output()).not.toContain('mst_');
    expect(await muster.run('team', 'list')).toMatchObject({ code: 2, stderr: expect.stringContaining('MUSTER_URL') });
  });
});

it('exports a team that, applied again, changes nothing', async () => {
  const { muster, text } = await withServer();
  expect(await text('team', 'apply', EXAMPLE)).toContain('newsroom: created the team, added editor');
  for (const [name, flags] of [
    ['out.yaml', []],
    ['out.json', ['--json']],
  ]) {
    muster.write(name, await text('team', 'export', 'newsroom', ...flags));
    expect(await text('team', 'apply', name)).toBe('newsroom: nothing to change.\n');
  }
});

it('inspects and controls teams and members', async () => {
  const { muster, server, text } = await withServer({ behave: ({ wake }) => (wake.from === 'user' ? '@b hi' : '') });
  await server.team('新聞', ['a', { name: 'b', soul: 'Be \x1b[31mred' }]);
  await server.run('新聞', 'go');
  expect(await text('team', 'list')).toMatch(/^NAME {5}ID\ndefault {2}\S+\n新聞 {5}\S+\n$/);
  expect(await text('team', 'cooldowns', '新聞')).toMatch(/\na +b +\d{4}-.* main\n/);
  expect(await text('chat', 'read', '新聞')).toMatch(/^user .*\n {2}go\n\na .*\n {2}@b hi\n/);
  expect(await text('agent', 'get', '新聞', 'b')).toContain('Be \\u001b[31mred');
  await text('agent', 'pause', '新聞', 'b');
  expect(await text('team', 'get', '新聞')).toMatch(/\nb +paused/);

  const { chain } = await muster.json('chat', 'post', '新聞', 'later', '--to', 'b', '--no-watch');
  // As a URL, this would be the request that stops the whole team.
  expect((await muster.run('agent', 'stop', '新聞', '..')).code).toBe(2);
  expect(await text('chat', 'status', '新聞', String(chain))).toMatch(/^waiting/);
  await text('chat', 'stop', '新聞', String(chain));
  expect(await muster.run('chat', 'watch', '新聞', String(chain))).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/later[^]*\nstopped/),
  });

  await text('team', 'delete', '新聞');
  const gone = await muster.run('team', 'get', '新聞', '--json');
  expect([gone.code, JSON.parse(gone.stderr).error.code]).toEqual([1, 'not_found']);
});

it('keeps state and tasks', async () => {
  const { muster, server, text } = await withServer();
  await server.team('t', ['a']);
  expect(await text('state', 'put', 't', 'a/b c', '{"n": 1}')).toBe('a/b c is at version 1.\n');
  expect((await muster.run('state', 'put', 't', 'a/b c', '2', '--if-version', '0')).code).toBe(1);
  expect((await muster.run('state', 'put', 't', 'k', 'plain')).stderr).toContain('add --text');
  await text('state', 'put', 't', 'a/b c', '007', '--text');
  expect(await text('state', 'get', 't', 'a/b c')).toBe('"007"\n');
  expect(await text('state', 'list', 't')).toMatch(/a\/b c +2 +user/);
  await text('state', 'delete', 't', 'a/b c');
  expect(await text('state', 'history', 't', 'a/b c')).toMatch(/\(deleted\)[^]*\{"n":1\}/);

  await text('task', 'create', 't', 'First');
  await text('task', 'create', 't', 'Second', '--blocked-by', '1', '--owner', 'a');
  expect(await text('task', 'list', 't')).toMatch(/\n2 +pending +a +1 +Second/);
  expect(await text('task', 'update', 't', '1', '--status', 'cancelled')).toBe('Task 1 is cancelled: First\n');
});

it('lists and decides approvals while following the log', async () => {
  const { muster, server, text } = await withServer({
    behave: ({ step }) => (step === 0 ? [call('task_create', { subject: 'S' })] : 'ok'),
  });
  await server.team('t', [{ name: 'a', approve: ['tasks'] }]);
  const following = muster.start(['events', 't', '--follow', '--type', 'approval']);
  const { approvals } = JSON.parse((await muster.run('chat', 'post', 't', 'go', '--json')).stdout);
  expect(await text('approval', 'list')).toMatch(`${approvals[0]}  a      task_create  {"subject":"S"}`);
  await text('approval', 'deny', 't', String(approvals[0]), '--reason', 'No');
  expect(await text('approval', 'get', 't', String(approvals[0]))).toMatch(/Decision +deny[^]*Reason +No/);
  await following.printing(/approval\.requested[^]*approval\.decided/);
  expect(await following.stop('SIGINT')).toBe(0);
  expect(following.output()).not.toContain('turn.started');
});

it('makes tokens and accounts that work, and revokes them', async () => {
  const { muster, text } = await withServer();
  const as = (token, ...args) => muster.start(args, { env: { MUSTER_TOKEN: token.trim() } }).ended;
  const viewer = await text('token', 'create', 'ann', '--role', 'viewer');
  expect((await as(viewer, 'team', 'list')).code).toBe(0);
  expect((await as(viewer, 'team', 'apply', EXAMPLE)).code).toBe(1);
  const [, id] = (await text('token', 'list')).match(/^(\w+) +viewer .* ann$/m);
  await text('token', 'revoke', id);
  expect((await as(viewer, 'team', 'list')).stderr).toContain('revoked');

  expect((await as(await text('account', 'create', 'acme'), 'team', 'apply', EXAMPLE)).code).toBe(0);
  expect(await text('account', 'list')).toContain('acme');
  expect(await text('team', 'list')).not.toContain('newsroom');
});

describe('models', () => {
  const KEY = 'sk-never-to-be-printed';
  const nowhere = async () => `http://127.0.0.1:${await freePort()}/v1`;

  it('takes a key from standard input or a variable, and never prints it', async () => {
    const { muster, text } = await withServer();
    const add = ['provider', 'add', '--url', await nowhere()];
    const results = [
      await muster.start([...add, 'piped', '--key-stdin'], { input: `${KEY}\n` }).ended,
      await muster.start([...add, 'named', '--key-env', 'MINE'], { env: { MINE: KEY } }).ended,
      await muster.run(...add, 'slip', '--key-env', KEY),
      await muster.run(...add, 'slip', `--key=${KEY}`),
    ];
    expect(results.map(({ code }) => code)).toEqual([0, 0, 2, 2]);
    await text('provider', 'remove', 'named');
    const list = await text('provider', 'list');
    expect(list).toMatch(/piped +compatible +account +yes/);
    expect(list).not.toContain('named');
    expect(JSON.stringify([results, list])).not.toContain(KEY);

    expect(await text('model', 'set', 'strong', 'piped/big')).toBe('strong is now piped/big.\n');
    expect(await text('model', 'list')).toMatch(/strong +piped\/big +yes/);
    expect(await muster.run('model', 'check', 'strong')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('✗ answer'),
    });
    await text('model', 'unset', 'strong');
    expect(await text('model', 'list')).not.toContain('yes');
  });

  describeWith(['python3'], 'at a terminal', () => {
    it('asks for the key without showing it', async () => {
      const { muster, server } = await withServer();
      const add = muster.start(['provider', 'add', 'p', '--url', await nowhere(), '--key-stdin'], { terminal: true });
      await add.printing(/not shown/);
      add.type(`${KEY}\r`);
      expect(await add.ended).toMatchObject({ code: 0, stdout: expect.not.stringContaining(KEY) });
      expect((await server.call('provider.list', {})).items[0]).toMatchObject({ name: 'p', has_key: true });
    });
  });

  it('has a doctor who tells what is missing from what is broken', async () => {
    expect(await cli().run('doctor')).toMatchObject({ code: 0, stdout: expect.stringContaining('None is set up') });
    const url = await nowhere();
    expect(await cli({ MUSTER_COMPATIBLE_URL: url, MUSTER_MODEL: 'compatible/m' }).run('doctor')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/✓ model +compatible\/m\n[^]*✗ answer/),
    });
    expect(await cli({ MUSTER_URL: url, MUSTER_TOKEN: 't' }).run('doctor')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/✗ server +No Muster server answers/),
    });
  });
});
