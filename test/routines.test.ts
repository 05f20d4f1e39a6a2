import { jest } from '@jest/globals';
import { openStore } from '#lib/log';
import { VirtualClock } from '#lib/runtime';
import { teamStream } from '#lib/service';
import { auditStoreAt } from './harness/audit.js';
import { atEnd } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { startNats } from './harness/nats.js';
import { startNode, startOutside } from './harness/nodes.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const HOUR = 3_600_000;
const DIGEST = { team: 'desk', agent: 'ann', routine: 'digest' };
const digest = (more) => ({ name: 'digest', agent: 'ann', schedule: 'every hour', prompt: 'Sum up.', ...more });
const history = async (muster, routine = DIGEST) => (await muster.call('routine.history', routine)).items;
const ran = (muster, times, routine) => eventually(async () => (await history(muster, routine)).length >= times);

it.each([
  ['Europe/Berlin', '2027-03-26T12:00Z', ['27 02:30', '28 03:00', '29 02:30']],
  ['America/New_York', '2027-03-12T12:00Z', ['13 02:30', '14 03:00', '15 02:30']],
  ['Europe/Berlin', '2027-10-29T12:00Z', ['30 02:30', '31 02:30', '01 02:30']],
  ['Australia/Sydney', '2027-04-02T00:00Z', ['03 02:30', '04 02:30', '05 02:30']],
])('fires at 02:30 once each night while the clocks change in %s after %s', async (timeZone, start, nights) => {
  const clock = new VirtualClock(Date.parse(start));
  const muster = await serve({ clock, behave: () => 'Done.' });
  await muster.team('desk', ['ann'], { routines: [digest({ schedule: '30 2 * * *', time_zone: timeZone })] });
  const { upcoming } = await muster.call('routine.get', DIGEST);
  for (let halfHours = 0; halfHours < 3 * 48; halfHours++) {
    clock.advance(HOUR / 2);
    if (upcoming.includes(new Date(clock.now()).toISOString()))
      await ran(muster, upcoming.indexOf(new Date(clock.now()).toISOString()) + 1);
  }
  const times = (await muster.events('desk', 'routine.fired')).map(({ time }) => new Date(time));
  expect(times.map((time) => time.toLocaleString('sv-SE', { timeZone }).slice(8, 16))).toEqual(nights);
});

it('catches up once when the server was down across five firings', async () => {
  const start = Date.UTC(2027, 0, 4);
  const first = await serve({ clock: new VirtualClock(start), behave: () => 'Done.' });
  await first.team('desk', ['ann'], { routines: [digest()] });
  const muster = await first.restart({ clock: new VirtualClock(start + 5.5 * HOUR) });
  // Nothing has asked for the team, so it is its deadline that loads it.
  await eventually(() => muster.requests.length > 0);
  await ran(muster, 1);
  expect(await history(muster)).toMatchObject([{ status: 'answered', result: 'Done.' }]);
  expect((await muster.call('routine.get', DIGEST)).upcoming[0]).toBe('2027-01-04T06:00:00.000Z');
  expect((await muster.call('bot.messages', { team: 'desk', agent: 'ann' })).items).toMatchObject([
    { author: 'ann', text: 'Done.' },
  ]);
});

it('reads nothing back from the log for a hundred routines that fire together', async () => {
  const clock = new VirtualClock();
  const muster = await serve({ clock, behave: () => 'Done.' });
  const agents = Array.from({ length: 100 }, (_, n) => `bot${n}`);
  await muster.team('desk', agents, { routines: agents.map((agent) => digest({ agent })) });
  const asked = jest.spyOn(muster.server.muster.parts.store, 'sql').mock.calls;
  const reads = () => asked.filter(([strings]) => strings.join().includes('events FROM commits')).length;
  clock.advance(HOUR);
  await eventually(async () =>
    (await muster.call('routine.list', { team: 'desk' })).items.every(({ last_run }) => last_run),
  );
  expect(reads()).toBe(0);
});

it('previews a schedule, and refuses one that makes no sense or can never fire', async () => {
  const muster = await serve();
  const preview = (body) => muster.http('POST', '/v1/schedules/preview', body, { 'content-type': 'application/json' });
  const answer = await preview({
    schedule: 'weekdays at 9am',
    time_zone: 'Asia/Seoul',
    after: '2027-01-08T00:00:00Z',
    count: 2,
  });
  expect(await answer.json()).toEqual({ items: ['2027-01-11T00:00:00.000Z', '2027-01-12T00:00:00.000Z'] });
  for (const wrong of [
    { schedule: 'often' },
    { schedule: '0 0 30 2 *' },
    { time_zone: 'Berlin' },
    { after: 'tomorrow' },
  ])
    expect(await (await preview({ schedule: '1h', ...wrong })).json()).toMatchObject({ code: 'invalid' });
  for (const schedule of ['often', '2001-01-01T00:00Z'])
    await expect(muster.team('desk', ['ann'], { routines: [digest({ schedule })] })).rejects.toMatchObject({
      code: 'invalid',
    });
});

it('lists the routines of all teams page by page, and moves them with their bot', async () => {
  const muster = await serve();
  const two = [digest(), digest({ name: 'other' })];
  for (const team of ['desk', 'news']) await muster.team(team, ['ann'], { routines: two });
  await muster.team('ops', []);
  const { upcoming } = await muster.call('routine.get', DIGEST);
  await muster.call('agent.move', { team: 'desk', agent: 'ann', to: 'ops' });
  expect(await muster.call('routine.get', { ...DIGEST, team: 'ops' })).toMatchObject({ upcoming, declared: false });
  for (const limit of [1, 2, 3]) {
    const listed = [];
    for await (const { team, label } of muster.client.all('routine.overview', { limit }))
      listed.push(`${team} ${label}`);
    expect(listed).toEqual([
      'news [bot:ann] digest',
      'news [bot:ann] other',
      'ops [bot:ann] digest',
      'ops [bot:ann] other',
    ]);
  }
});

it('is made, edited, run and deleted from the command line, in the zone of whoever types', async () => {
  const muster = await serve({ behave: ({ wake }) => `Did: ${wake.text}` });
  await muster.team('desk', ['ann']);
  const { run, json } = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token, TZ: 'Asia/Seoul' });
  const created = await run('routine', 'create', 'ann', 'digest', 'every monday 9am', 'Sum up.', '--paused');
  expect(created.stdout).toMatch(/every monday 9am \(Asia\/Seoul\)\n(.*Mon \S+ 09:00:00\n){3}/);
  await run('routine', 'edit', 'desk/ann', 'digest', '--prompt', 'Less.');
  expect(await run('routine', 'run', 'ann', 'digest')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Did: Less.'),
  });
  expect((await run('routine', 'history', 'ann', 'digest')).stdout).toMatch(/answered \(by hand\) .* Did: Less\./);
  expect((await run('routine', 'list')).stdout).toMatch(/\[bot:ann\] digest +desk +paused +answered/);
  expect(await json('routine', 'delete', 'ann', 'digest')).toEqual({ ok: true });
});

describeWith(['postgres', 'nats-server'], 'three nodes', () => {
  it('fire each routine once when one of them is killed at the moment of firing', async () => {
    const behave = async ({ pid }) => (pid === victim.child.pid ? victim.stop('SIGKILL').then(() => 'Lost.') : 'Done.');
    const [postgres, nats, outside] = await Promise.all([startPostgres(), startNats(), startOutside(behave)]);
    const env = { MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url };
    const nodes = await Promise.all(['0', '1', '2'].map((name) => startNode(outside, { ...env, MUSTER_NODE: name })));
    atEnd(() => auditStoreAt({ url: postgres.url }));
    const held = await eventually(async () => {
      const shards = await postgres.query('SELECT n.name, s.id::int FROM shards s JOIN nodes n USING (run)');
      return (
        nodes.every((_, name) => shards.filter((shard) => shard.name === String(name)).length >= 21) &&
        shards.length === 64 &&
        shards
      );
    });
    const teams = Array.from({ length: 6 }, (_, n) => `team${n}`);
    const doomed = Number(held.find(({ id }) => id === teamStream('main', teams[0]).shard).name);
    const victim = nodes[doomed];
    const survivor = nodes[(doomed + 1) % 3];

    // They are due a few milliseconds apart, so the kill finds some fired, some being written and some still waiting.
    const agents = Array.from({ length: 20 }, (_, n) => `bot${n}`);
    const routines = agents.map((agent, n) => digest({ agent, schedule: `in ${1 + n * 0.02}s` }));
    await Promise.all(
      teams.map((team) =>
        survivor.team(team, agents, { routines }).catch(() => survivor.team(team, agents, { routines })),
      ),
    );
    await victim.exited;
    for (const team of teams) {
      await eventually(
        async () =>
          (await survivor.call('routine.list', { team })).items.filter(({ status }) => status === 'done').length === 20,
      );
      const events = await survivor.events(team);
      const of = (wanted, field) => events.flatMap(({ type, data }) => (type === wanted ? data[field] : []));
      expect(of('routine.fired', 'agent')).toEqual(agents);
      expect(of('message.posted', 'text')).toEqual(agents.map(() => 'Done.'));
    }
  });
});

describeWith(['postgres'], 'a burst of work', () => {
  it('holds up neither commits nor leases, even while reads take every connection', async () => {
    const postgres = await startPostgres();
    const store = await openStore({ url: postgres.url });
    atEnd(() => store.close());
    let finished = 0;
    const reads = Array.from({ length: 12 }, () =>
      store.sql`SELECT pg_sleep(600)`.catch(() => undefined).finally(() => finished++),
    );
    const stream = teamStream('main', 'desk');
    expect(await store.append([{ stream, listing: { name: 'desk', due: null } }])).toEqual(new Set([stream.id]));
    expect(await store.urgentSql`SELECT 1 AS one`).toEqual([{ one: 1 }]);
    expect(finished).toBe(0);
    const cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(600)'";
    await eventually(() => postgres.query(cancel).then(() => finished === reads.length));
  });
});
