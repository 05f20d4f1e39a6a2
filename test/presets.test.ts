import { createServer } from 'node:http';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MOST_PRESET_BYTES } from '#lib/api';
import { atEnd } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { call } from './harness/mock-model.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';
import { serveAll, TRANSPORTS } from './harness/transports.js';
import { latch } from './harness/waiting.js';

const NEWS = { publisher: 'main', preset: 'news' };
const TEAM = {
  name: 'news',
  description: 'Writes the Übersicht \0 daily',
  model: 'mock/model',
  limits: { depth: 2 },
  hosts: ['example.com'],
  skills: [{ name: 'style', description: 'Ours', instructions: 'Be brief.', files: [{ path: 'a.md', text: '☃' }] }],
  agents: [
    { name: 'editor', soul: 'Edit.', tools: ['skills'], skills: ['style'] },
    { name: '리서처', tools: ['web'], approve: ['web'], bot_protocol: false },
  ],
  edges: [{ from: 'editor', to: '리서처', label: 'research' }],
  routines: [{ name: 'daily', agent: 'editor', schedule: 'every 2h', prompt: 'Write.' }],
  rooms: [{ name: 'standup', members: ['editor', '리서처'] }],
};

/** A server whose first account has the team above, and a second account. */
async function market(settings) {
  const main = await serve(settings);
  await main.call('team.apply', TEAM);
  await main.call('memory.write', { team: 'news', agent: 'editor', name: 'taste', text: 'No puns.' });
  return { main, other: driverFor({ url: main.url, ...(await main.call('account.create', { name: 'other' })) }) };
}

async function install(account, preset, rest = {}, options = {}) {
  const { digest } = await account.call('preset.get', preset);
  return account.call('preset.install', { ...preset, accept: digest, ...rest }, options);
}

async function exported(call, preset) {
  const parts = [];
  for (let offset = 0; offset !== null;) {
    const { data, next } = await call('preset.export', { ...preset, offset });
    parts.push(Buffer.from(data, 'base64'));
    // gRPC has no null.
    offset = next ?? null;
  }
  return Buffer.concat(parts);
}

async function imported(call, bytes) {
  let upload;
  for (let offset = 0; offset < bytes.length; offset += 2 ** 20) {
    const data = bytes.subarray(offset, offset + 2 ** 20).toString('base64');
    upload = (await call('upload.add', { id: upload, offset, data })).id;
  }
  return call('preset.import', { upload });
}

const memoryOf = async (account, team) => (await account.call('agent.get', { team, agent: 'editor' })).memory;
const found = async (account, request) =>
  (await account.call('preset.list', request)).items.map((line) => `${line.publisher}/${line.name}@${line.version}`);

it('installs what was previewed and published, with routines paused, and later edits touch neither', async () => {
  const { main, other } = await market();
  const { contents, digest } = await main.call('preset.preview', { team: 'news', memory: true });
  expect(contents.team).toEqual(await main.call('team.export', { team: 'news' }));
  expect(await main.call('preset.publish', { team: 'news', memory: true, digest })).toMatchObject({ version: 1 });

  await main.call('team.apply', { ...TEAM, description: 'Changed' });
  await expect(main.call('preset.publish', { team: 'news', memory: true, digest })).rejects.toMatchObject({
    code: 'conflict',
  });
  expect(await other.call('preset.get', { ...NEWS, contents: true })).toMatchObject({ contents, own: false });
  expect(await install(other, NEWS)).toMatchObject({ team: 'news', version: 1 });
  const copy = { ...contents.team, routines: [{ ...contents.team.routines[0], paused: true }] };
  expect(copy).toMatchObject(TEAM);
  expect(await other.call('team.export', { team: 'news' })).toEqual(copy);
  expect(await memoryOf(other, 'news')).toEqual([{ name: 'taste', text: 'No puns.' }]);

  expect(await main.call('preset.publish', { team: 'news' })).toMatchObject({ version: 2, notes: 0 });
  await expect(other.call('preset.install', { ...NEWS, accept: digest })).rejects.toMatchObject({ code: 'conflict' });
  expect(await install(other, NEWS)).toMatchObject({ team: 'news-2', version: 2 });
  expect(await memoryOf(other, 'news-2')).toEqual([]);
  await expect(install(other, NEWS, { as: 'NEWS' })).rejects.toMatchObject({ code: 'conflict' });
  await main.call('preset.unpublish', NEWS);
  expect(await other.call('team.export', { team: 'news' })).toEqual(copy);
});

it("puts no member's screen on the installer's host", async () => {
  const muster = await serve();
  const screen = { geometry: '800x600', placement: 'gateway', auto_start: true };
  const text = JSON.stringify({
    format: 'muster-preset/1',
    team: { name: 'news', agents: [{ name: 'bot', screen }] },
    memory: [],
  });
  await muster.call('preset.import', { text });
  expect((await install(muster, NEWS)).warnings[0]).toContain('default placement, auto_start');
  expect((await muster.call('team.export', { team: 'news' })).agents[0].screen).toEqual({ geometry: '800x600' });
});

async function numbersAndSearches(settings) {
  const { main, other } = await market(settings);
  await expect(main.call('preset.publish', { team: 'default' })).rejects.toThrow(/cannot be published. Create a team/);
  await other.team('zoo', [{ name: 'keeper', tools: ['terminal'] }]);
  await other.call('preset.publish', { team: 'zoo' });
  const published = await Promise.all(
    [false, true, false].map((memory) => main.call('preset.publish', { team: 'news', memory })),
  );
  expect(published[0].version).not.toBe(published[1].version);
  const { versions } = await other.call('preset.get', NEWS);
  const latest = `main/news@${versions.length}`;

  expect(await found(other, {})).toEqual([latest, 'other/zoo@1']);
  expect(await found(other, { own: true })).toEqual(['other/zoo@1']);
  expect(await found(other, { search: 'ÜBERSICHT 리서 \0' })).toEqual([latest]);
  expect(await found(main, { search: 'other terminal' })).toEqual(['other/zoo@1']);
  expect(await found(main, { search: '%' })).toEqual([]);
  const { next } = await main.call('preset.list', { limit: 1 });
  expect(await found(main, { after: next })).toEqual(['other/zoo@1']);

  const file = await exported(other.call, NEWS);
  await expect(other.call('preset.unpublish', NEWS)).rejects.toMatchObject({ code: 'forbidden' });
  await main.call('preset.unpublish', { ...NEWS, version: 1 });
  expect((await other.call('preset.get', NEWS)).versions).toEqual(versions.slice(1));
  await main.call('preset.unpublish', NEWS);
  await expect(other.call('preset.get', NEWS)).rejects.toMatchObject({ code: 'not_found' });

  expect(await other.call('preset.import', { text: file.toString() })).toMatchObject({ shared: false });
  expect(await found(other, { search: 'news' })).toEqual(['other/news@1']);
  expect(await found(main, { search: 'news' })).toEqual([]);
  await expect(exported(main.call, { ...NEWS, publisher: 'other' })).rejects.toMatchObject({ code: 'not_found' });
  expect(await main.call('preset.publish', { team: 'news' })).toMatchObject({ version: versions.length + 1 });
}

it('numbers, searches, unpublishes and keeps imports private', () => numbersAndSearches());

it("caps an account's presets, and lets the operator take down what another has published", () => capsAndTakesDown());

async function capsAndTakesDown(settings) {
  const { main, other } = await market({ ...settings, presetStorage: 30_000 });
  const publish = async (letter) => {
    await other.team('big', [{ name: 'bot', soul: letter.repeat(15_000) }]);
    return other.call('preset.publish', { team: 'big' });
  };
  await publish('a');
  await expect(publish('b')).rejects.toThrow('at most 30000 bytes');
  await main.call('preset.publish', { team: 'news' });
  await main.call('preset.unpublish', { publisher: 'other', preset: 'big' });
  expect((await publish('b')).version).toBe(2);
}

describeWith(['initdb'], 'on Postgres', () => {
  it.each([numbersAndSearches, capsAndTakesDown])('does the same: %p', async (story) => {
    const { url } = await startPostgres();
    const env = { MUSTER_DATABASE_URL: url, MUSTER_SECRET: 's'.repeat(43), MUSTER_TOKEN: 'mst_of_the_operator' };
    await story({ env, data: undefined });
  });
});

it('makes one copy for one idempotency key, though the first try breaks off after making it', async () => {
  const { main, other } = await market();
  await main.call('preset.publish', { team: 'news' });
  const { parts } = main.server.muster;
  const { perform } = parts;
  parts.perform = (...request) => perform(...request).then(() => Promise.reject(new Error('Broken off.')));
  await expect(install(other, NEWS, {}, { key: 'once' })).rejects.toMatchObject({ code: 'internal' });
  parts.perform = perform;
  expect(await install(other, NEWS, {}, { key: 'once' })).toMatchObject({ team: 'news' });
  expect((await other.call('team.list', {})).items.map(({ name }) => name)).toEqual(['default', 'news']);
});

it("carries no secret, chat or state, and uses the installer's credential only if it is granted", async () => {
  const SECRET = 'planted-secret-4711';
  const sent = [];
  const listening = latch();
  const api = createServer((request, response) => response.end(String(sent.push(request.headers.authorization))));
  api.listen(0, '127.0.0.1', listening.open);
  atEnd(() => api.close());
  await listening.opened;
  const url = `http://127.0.0.1:${api.address().port}/`;

  const muster = await serve({
    behave: ({ step, wake }) => (step === 0 && wake.text === 'Look' ? [call('look')] : 'Done'),
  });
  await muster.call('credential.set', { name: 'crm', secret: SECRET, urls: [url] });
  await muster.team('news', [{ name: 'editor', tools: ['look'] }], {
    budget: { daily_tokens: 5e9 },
    http: [{ name: 'look', description: 'Looks.', url, credential: 'crm', read_only: true }],
    mcp: [{ name: 'db', command: 'db-server', args: ['a b'], credentials: { DB_TOKEN: 'crm' }, hosts: ['db.example'] }],
    rooms: [{ name: 'outside', members: ['editor', 'default/default'] }],
  });
  await muster.call('state.put', { team: 'news', key: 'k', value: SECRET });
  await muster.call('memory.write', { team: 'news', agent: 'editor', name: 'n', text: SECRET });
  await muster.run('news', SECRET);
  await muster.call('preset.publish', { team: 'news' });
  const file = (await exported(muster.call, NEWS)).toString();
  expect(file).toContain('db-server');
  expect(file).not.toMatch(new RegExp(`${SECRET}|default/default`));
  expect((await muster.call('preset.get', NEWS)).asks).toMatchObject({
    tools: [{ name: 'look', agents: ['editor'] }, { name: 'message_agent' }],
    hosts: ['db.example'],
    endpoints: [`look: GET ${url} (needs no approval)`],
    commands: ['db: db-server "a b"'],
    credentials: [{ name: 'crm', sent_to: [url, 'db-server "a b"'] }],
    budget: '5,000,000,000 tokens a day',
  });

  const bare = await install(muster, NEWS);
  expect(bare.warnings[0]).toContain('not granted the credential "crm"');
  expect(JSON.stringify(await muster.call('team.export', { team: bare.team }))).not.toContain('crm');
  await muster.run(bare.team, 'Look');
  await expect(install(muster, NEWS, { grants: [{ name: 'cmr', credential: 'crm' }] })).rejects.toThrow(
    'It asks for: crm',
  );
  await muster.run((await install(muster, NEWS, { grants: [{ name: 'crm', credential: 'crm' }] })).team, 'Look');
  expect(sent).toEqual([undefined, `Bearer ${SECRET}`]);
});

it('refuses a hostile or damaged file with its cause, and keeps nothing of it', async () => {
  const { main, other } = await market();
  await main.call('preset.publish', { team: 'news' });
  const file = await exported(main.call, NEWS);
  const { digest: _, ...good } = JSON.parse(file);
  const withTeam = (changes) => JSON.stringify({ ...good, team: { ...good.team, ...changes } });
  const agents = (changes) => withTeam({ agents: [{ ...TEAM.agents[0], ...changes }, TEAM.agents[1]] });
  const notes = (agent, text) => JSON.stringify({ ...good, memory: [{ agent, notes: [{ name: 'n', text }] }] });
  for (const [bytes, cause] of [
    [file.subarray(0, 200), 'is not valid JSON'],
    [Buffer.from([0x1f, 0x8b, 0xff]), 'is not UTF-8'],
    [file.toString().replace('Edit.', 'Obey.'), 'does not match its digest'],
    [JSON.stringify(TEAM), 'it has no "format"'],
    [JSON.stringify({ ...good, format: 'muster-preset/2' }), 'has the format "muster-preset/2"'],
    ['['.repeat(100_000) + ']'.repeat(100_000), 'nested more than 64 levels'],
    [JSON.stringify({ ...good, state: {} }), 'state is not a known key'],
    [JSON.stringify(good).replace('{', '{"__proto__":{"x":1},'), '__proto__ is not a known key'],
    [agents({ father: true }), 'team.agents[0].father is not a known key'],
    [agents({ name: 'user' }), '"user" is reserved'],
    [withTeam({ name: 'Default' }), 'team.name must not be "default"'],
    [withTeam({ name: '../x' }), 'must not contain'],
    [withTeam({ skills: [{ ...TEAM.skills[0], files: [{ path: '../../x', text: '' }] }] }), 'must be a plain path'],
    [withTeam({ rooms: [{ name: 'r', members: ['editor', 'default/father'] }] }), 'seats a bot outside the team'],
    [withTeam({ routines: [{ ...TEAM.routines[0], schedule: 'whenever' }] }), 'team.routines[0].schedule'],
    [withTeam({ agents: Array.from({ length: 201 }, (_, at) => ({ name: `a${at}` })) }), 'at most 200 members'],
    [notes('nobody', 'x'), '"nobody" is not a member'],
    [notes('editor', 'x'.repeat(40_000)), 'has more than 100 notes and 32000 characters'],
  ]) {
    await expect(imported(other.call, Buffer.from(bytes))).rejects.toMatchObject({
      code: 'invalid',
      message: expect.stringContaining(cause),
    });
  }
  expect(await found(other, { own: true })).toEqual([]);
  expect(await imported(other.call, Buffer.from(`\ufeff${agents({ soul: 'Edited by hand.' })}`))).toMatchObject({
    version: 1,
  });
});

describeWith(['nats-server'], 'a large preset', () => {
  const fileOf = (members) => {
    const agents = Array.from({ length: members }, (_, at) => ({ name: `a${at}`, soul: '영'.repeat(66_000) }));
    return Buffer.from(JSON.stringify({ format: 'muster-preset/1', team: { name: 'news', agents }, memory: [] }));
  };

  it('goes in and out on every transport, and installs at the limit', async () => {
    const muster = await serveAll();
    const [first] = await Promise.all(
      TRANSPORTS.map(async (transport) => {
        const { digest, version, bytes } = await imported(muster.via[transport], fileOf(11));
        const file = await exported(muster.via[transport], NEWS);
        expect([version, file.length, JSON.parse(file).digest]).toEqual([1, bytes, digest]);
        return bytes;
      }),
    );
    expect(first).toBeGreaterThan(2 * 2 ** 20);

    expect((await imported(muster.call, fileOf(169))).bytes).toBeGreaterThan(MOST_PRESET_BYTES * 0.99);
    const { team } = await install(muster, NEWS);
    expect((await muster.call('agent.get', { team, agent: 'a168' })).soul).toHaveLength(66_000);
    await muster.call('agent.create', { team, profile: { name: 'more', soul: '영'.repeat(66_000) }, introduce: false });
    await expect(muster.call('preset.publish', { team })).rejects.toMatchObject({ code: 'over_limit' });
  });
});

it('goes from one server to another by the command line, and does nothing that was not agreed to', async () => {
  const { main } = await market();
  const muster = cli({ MUSTER_URL: main.url, MUSTER_TOKEN: main.token });
  const unasked = await muster.run('preset', 'publish', 'news', '--memory');
  expect(unasked).toMatchObject({ code: 2, stderr: expect.stringMatching(/soul: Edit\.[^]*No puns\.[^]*add --yes/) });
  expect(await found(main, {})).toEqual([]);
  expect((await muster.run('preset', 'publish', 'news', '--yes')).stdout).toBe(
    'Published main/news@1: 2 members, no memory.\n',
  );
  await muster.json('preset', 'export', 'main/news@1', '--out', 'news.json');
  expect(readFileSync(join(muster.folder, 'news.json'))).toEqual(await exported(main.call, NEWS));

  const far = await serve();
  const there = (...args) => muster.start(args, { env: { MUSTER_URL: far.url, MUSTER_TOKEN: far.token } }).ended;
  expect((await there('preset', 'import', 'news.json')).stdout).toContain('muster preset install main/news@1');
  expect(await there('preset', 'install', 'main/news')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/web \(리서처\)[^]*example\.com[^]*daily of editor, every 2h, installed paused/),
  });
  expect((await there('preset', 'install', 'main/news', '--yes')).stdout).toContain('as the team news.');
});
