// The lines of docs/guarantees.md that no feature's own tests hold.
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { PRESET_FORMAT } from '#lib/api';
import { linesOf, openStore } from '#lib/log';
import { teamStream } from '#lib/service';
import { configure } from '../apps/server/src/config.js';
import { Missions } from '../libs/service/src/missions/missions.js';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { call } from './harness/mock-model.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { serveAll, TRANSPORTS } from './harness/transports.js';
import { eventually } from './harness/waiting.js';

const MIB = 1024 * 1024;

afterEach(() => jest.restoreAllMocks());

it('has SQLite sync each commit to the disk', async () => {
  const store = await openStore({ file: join(scratchFolder(), 'muster.db') });
  atEnd(() => store.close());
  expect(await store.sql`PRAGMA synchronous`).toEqual([{ synchronous: 2 }]);
});

describeWith(['postgres'], 'on Postgres', () => {
  it('waits for the disk although the database is set not to', async () => {
    const { url, query } = await startPostgres();
    await query('ALTER DATABASE postgres SET synchronous_commit = off');
    const muster = await serve({ env: { MUSTER_DATABASE_URL: url, MUSTER_SECRET: 'a-secret-for-this-test' } });
    await query(`ALTER TABLE commits ADD CHECK (current_setting('synchronous_commit') = 'on') NOT VALID`);

    expect((await muster.team('solo', ['bot'])).changes).toContain('created the team');
    expect(await query('SHOW synchronous_commit')).toEqual([{ synchronous_commit: 'off' }]);
  });

  it('starts no model call, tool or errand on a lapsed lease, before any timer has told of the lapse', async () => {
    const started = [];
    let lapsed;
    const note = (what) => started.push({ what, onLapsedLease: lapsed?.epoch === ownership.epoch(lapsed?.shard) });
    const work = { name: 'work', description: 'Works.', parameters: { type: 'object' }, repeatable: true };
    const muster = await serve({
      behave: ({ wake, step }) => (note('model'), wake.text === 'work' && step === 0 ? [call('work')] : ''),
      tools: [{ ...work, run: () => note('tool') }],
      env: {
        MUSTER_DATABASE_URL: (await startPostgres()).url,
        MUSTER_SECRET: 'a-secret-for-this-test',
        MUSTER_WORKSPACES: scratchFolder(),
        MUSTER_MODEL: 'mock/model',
      },
    });
    const { store, cluster } = muster.server.muster.parts;
    const { ownership } = cluster;
    const { run } = Missions.prototype;
    jest.spyOn(Missions.prototype, 'run').mockImplementation(function (...given) {
      note('errand');
      return run.apply(this, given);
    });

    // The process stands still for a minute just as a commit's answer arrives. Only its clock shows that.
    const [now, { append }] = [performance.now.bind(performance), store];
    let [stoodStill, pauseAfter] = [0];
    performance.now = () => now() + stoodStill;
    atEnd(() => delete performance.now);
    store.append = async (all) => {
      const taken = await append(all);
      const found = all.find(
        ({ commit }) => pauseAfter && commit && linesOf(commit).join().includes(`"${pauseAfter}"`),
      );
      if (found) [stoodStill, pauseAfter, lapsed] = [stoodStill + 60_000, undefined, { ...found.stream, ...found }];
      return taken;
    };
    const post = (team, text) => muster.call('message.post', { team, text });
    for (const [what, event, begin] of [
      ['model', 'message.posted', (team) => post(team, 'think')],
      ['tool', 'model.answered', (team) => post(team, 'work')],
      ['errand', 'errand.started', () => muster.call('mission.start', { goal: 'Write.', name: 'job' })],
    ]) {
      await muster.team(what, [{ name: 'bot', tools: ['work'] }]);
      [pauseAfter, lapsed] = [event, undefined];
      await begin(what);
      await eventually(() => started.some((one) => one.what === what));
      expect(lapsed.id).toBe(teamStream('main', what === 'errand' ? 'job' : what).id);
    }
    expect(started.filter(({ onLapsedLease }) => onLapsedLease)).toEqual([]);
  });
});

it("stores a credential in a form that only the installation's secret opens", async () => {
  const secret = 'the-key-of-the-shop';
  const first = await serve();
  await first.call('credential.set', { name: 'shop', secret, urls: ['https://shop.example'] });
  const partsOf = ({ server }) => server.muster.parts;
  const opened = async (muster) =>
    (await partsOf(muster).features.connectors.credentials.read({ account: 'main', kind: 'tool', name: 'shop' }))
      .secret;
  const [{ sealed }] = await partsOf(first).store.sql`SELECT sealed FROM credentials`;

  expect(sealed + Buffer.from(sealed, 'base64').toString()).not.toContain(secret);
  expect(await opened(first)).toEqual({ value: secret });
  expect(await opened(await first.restart({ env: { MUSTER_SECRET: 'another-secret-altogether' } }))).toBeUndefined();
});

it('listens on loopback unless it is told otherwise', async () => {
  const { url, server } = await serve({ grpcPort: 0 });
  expect([new URL(url).hostname, server.grpcAddress.split(':')[0]]).toEqual(['127.0.0.1', '127.0.0.1']);
  expect(configure({ data: scratchFolder(), env: { MUSTER_HOST: '::' } }).host).toBe('::');
});

describeWith(['nats-server'], 'a name', () => {
  it('stays text in SQL, and out of NATS subjects', async () => {
    const { call, connection } = await serveAll({ natsFeed: true });
    const subjects = [];
    connection.subscribe('muster.events.>', { callback: (_, { subject }) => subjects.push(subject) });
    await connection.flush();
    const name = "o'brien.*.>'); --";
    await call('team.apply', { name, agents: [{ name: 'bot' }] });
    await call('state.put', { team: name, key: name, value: 1 });

    expect((await call('state.history', { team: name, key: name })).items).toHaveLength(1);
    expect((await call('team.list', {})).items.map((team) => team.name)).toContain(name);
    await eventually(() => subjects.some((subject) => subject.endsWith('.state.written')));
    expect(subjects.filter((subject) => !/^muster\.events\.[\w-]+\.[\w-]+\.\w+\.\w+$/.test(subject))).toEqual([]);
  });
});

describe("the operator's limits", () => {
  it('hold in every team, and each refusal names its limit', async () => {
    const muster = await serve({
      env: {
        MUSTER_MAX_MESSAGE_BYTES: '11',
        MUSTER_MAX_STATE_VALUE_BYTES: '12',
        MUSTER_MAX_STATE_BYTES: '13',
        MUSTER_MAX_STATE_KEYS: '2',
        MUSTER_MAX_MEMBERS: '3',
        MUSTER_MAX_OPEN_TASKS: '1',
        MUSTER_MAX_QUEUED_WAKES: '1',
      },
    });
    const team = 'desk';
    await muster.team(team, ['ann', 'bob', 'cy']);
    await muster.call('team.pause', { team });
    await muster.call('message.post', { team, text: 'one' });
    await muster.call('task.create', { team, subject: 'One' });
    for (const key of ['a', 'b']) await muster.call('state.put', { team, key, value: 'ab' });
    const before = await muster.events(team);

    for (const [operation, input, words] of [
      ['message.post', { to: 'bob', text: 'x'.repeat(12) }, '11'],
      ['state.put', { key: 'a', value: 'x'.repeat(11) }, 'the limit is 12'],
      ['state.put', { key: 'a', value: 'x'.repeat(10) }, 'holds 13 bytes'],
      ['state.put', { key: 'c', value: 1 }, 'holds 2 keys'],
      ['agent.create', { profile: { name: 'dee' } }, 'at most 3 members'],
      ['task.create', { subject: 'Two' }, 'at most 1 open tasks'],
      ['message.post', { text: 'two' }, '1 wakes are already queued'],
      ['bot.send', { team: 'default', agent: 'default', text: 'x'.repeat(12) }, '11'],
    ])
      await expect(muster.call(operation, { team, ...input })).rejects.toThrow(words);
    expect(await muster.events(team)).toEqual(before);
  });

  it.each([
    [
      'an attachment',
      'message.post',
      (file) => ({ team: 'desk', text: 'Here.', attachments: [{ name: 'a', ...file }] }),
    ],
    ['a preset', 'preset.import', (file) => file],
  ])('can let %s pass 32 MiB', async (_, operation, inputOf) => {
    const most = 33 * MIB;
    const { call, team } = await serve({ env: { MUSTER_MAX_FILE_BYTES: `${most}` } });
    await team('desk', ['bot']);
    const file = Buffer.alloc(most, ' ');
    file.write(JSON.stringify({ format: PRESET_FORMAT, team: { name: 'large' }, memory: [] }));
    let id;
    for (let offset = 0; offset < most; offset += MIB)
      ({ id } = await call('upload.add', { id, data: file.toString('base64', offset, offset + MIB) }));

    await expect(call('upload.add', { id, data: btoa('x') })).rejects.toThrow(`at most ${most} bytes`);
    await expect(call(operation, inputOf({ upload: id }))).resolves.toBeDefined();
  });

  it('must leave room for the two built-in bots', () => {
    expect(() => configure({ data: scratchFolder(), env: { MUSTER_MAX_MEMBERS: '1' } })).toThrow('at least 2');
  });

  describeWith(['nats-server'], 'once raised', () => {
    it('let more through on every transport', async () => {
      const names = ['MUSTER_MAX_REQUEST_BYTES', 'MUSTER_MAX_STATE_VALUE_BYTES'];
      const { via, team } = await serveAll({ env: Object.fromEntries(names.map((name) => [name, `${6 * MIB}`])) });
      await team('desk', ['bot']);
      // Past what gRPC, too, takes by default.
      const value = 'x'.repeat(5 * MIB);
      for (const key of TRANSPORTS) {
        expect((await via[key]('state.put', { team: 'desk', key, value })).error).toBeUndefined();
        expect((await via[key]('state.get', { team: 'desk', key })).value === value).toBe(true);
      }
    });
  });
});
