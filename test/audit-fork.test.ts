import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { teamStream } from '#lib/service';
import { cli } from './harness/cli.js';
import { exportLines, newsroomAtWork, readModelsOf } from './harness/history.js';
import { call } from './harness/mock-model.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { latch } from './harness/waiting.js';

/** A bot that sends one e-mail and then says which model it is. */
async function mailer(env = {}) {
  const sent = [];
  const muster = await serve({
    env,
    tools: [
      {
        name: 'email',
        description: 'Sends.',
        parameters: { type: 'object' },
        repeatable: true,
        run: (mail) => sent.push(mail),
      },
    ],
    behave: ({ step, model }) =>
      step === 0 || (model === 'stubborn' && step === 1) ? [call('email', { to: 'ada' })] : `${model} is done.`,
  });
  await muster.team('shop', [{ name: 'bot', tools: ['email'] }]);
  const { chain } = await muster.call('message.post', { team: 'shop', text: 'Write to Ada' }, { key: 'first' });
  await muster.call('chain.get', { team: 'shop', chain, wait: 60 });
  const goOnWith = async (team, model) => {
    await muster.call('team.apply', { ...(await muster.call('team.export', { team })), model });
    await muster.call('team.resume', { team });
  };
  return { muster, sent, chain, goOnWith };
}

function onEitherStore(environment) {
  it('a fork goes on with another model, and repeats no effect', async () => {
    const { muster, sent, chain, goOnWith } = await mailer(await environment());
    const original = await muster.events('shop');
    const { seq } = original.find(({ type }) => type === 'tool.returned');

    const { at } = await muster.call('audit.fork', { team: 'Shop B', from: 'shop', at: seq });
    expect(original[at].type).toBe('model.answered');
    expect(await muster.call('team.get', { team: 'shop b' })).toMatchObject({
      name: 'Shop B',
      paused: true,
      budget: { spent_today: 0, reserved: 0 },
    });
    expect((await muster.call('team.list', {})).items.map(({ name }) => name)).toContain('Shop B');
    expect((await muster.events('Shop B')).slice(0, at)).toEqual(original.slice(0, at));
    expect(muster.requests).toHaveLength(2);

    await goOnWith('Shop B', 'mock/other');
    expect(await muster.call('chain.get', { team: 'Shop B', chain, wait: 60 })).toMatchObject({
      result: 'other is done.',
    });
    expect(muster.requests[2].messages).toEqual(muster.requests[1].messages);
    expect(sent).toHaveLength(1);
    expect(await muster.events('shop')).toEqual(original);
    for (const answer of await muster.events('Shop B', 'model.answered'))
      expect((await muster.call('audit.prompt', { team: 'Shop B', seq: answer.seq })).matches).toBe(true);
    const again = await muster.call('message.post', { team: 'Shop B', text: 'Thanks' }, { key: 'first' });
    expect(again.chain).toBeGreaterThan(at);
  });

  it('erasing leaves only a record, and the name can be used again', async () => {
    const { muster, team, clock } = await newsroomAtWork({ env: await environment() });
    const { store } = muster.server.muster.parts;
    await muster.call('audit.fork', { team: 'copy', from: team });
    const copy = await readModelsOf(muster, 'copy');
    const { events, hash } = await muster.call('audit.verify', { team });
    const { id } = await muster.call('team.get', { team });

    expect(await muster.call('team.erase', { team }, { key: 'once' })).toEqual({ events, hash });
    const record = { seq: 1, type: 'team.erased', actor: 'user:owner', time: new Date(clock.now()).toISOString() };
    expect(await muster.events(team)).toMatchObject([{ ...record, data: { name: team, events, hash } }]);
    await expect(muster.call('team.get', { team })).rejects.toMatchObject({ code: 'not_found' });
    expect((await muster.call('approval.list', {})).items.map((gate) => gate.team)).toEqual(['copy']);
    expect(await store.sql`SELECT digest FROM blobs WHERE owner = ${id}`).toEqual([]);
    expect(await store.sql`SELECT first_seq FROM commits WHERE stream LIKE ${`${id}%`}`).toEqual([{ first_seq: 1 }]);
    expect(await readModelsOf(muster, 'copy')).toEqual(copy);
    expect((await exportLines(muster, 'copy')).join()).toMatch('You are editor');

    await muster.team(team, ['editor']);
    await muster.call('team.erase', { team }, { key: 'once' });
    expect(await muster.run(team, 'Hello')).toMatchObject({ status: 'settled' });
    expect(muster.requests.at(-1).messages).toHaveLength(1);
    await muster.call('team.erase', { team });
    await muster.call('team.erase', { team });
    expect(await muster.events(team)).toMatchObject([record, { seq: 2, type: 'team.erased' }]);
  });

  it('erases a team whose log is too damaged to load, and frees its name', async () => {
    const { muster, team } = await newsroomAtWork({ env: await environment() });
    const { store, runtime } = muster.server.muster.parts;
    const { id } = await muster.call('team.get', { team });
    await runtime.offline(teamStream('main', team), async () => {
      await store.sql`DELETE FROM snapshots`;
      await store.sql`DELETE FROM commits WHERE stream = ${id} AND first_seq = 1`;
    });
    await expect(muster.call('team.get', { team })).rejects.toMatchObject({ code: 'damaged' });
    const erased = await muster.call('team.erase', { team });
    expect(await muster.events(team)).toMatchObject([{ seq: 1, type: 'team.erased', data: erased }]);
    await muster.team(team, ['editor']);
    expect(await muster.run(team, 'Hello')).toMatchObject({ status: 'settled' });
  });

  it('erasing a log that has lost its beginning still leaves the record', async () => {
    const { muster, team } = await newsroomAtWork({ env: await environment() });
    const { events, hash } = await muster.call('audit.verify', { team });
    const { id } = await muster.call('team.get', { team });
    await muster.server.muster.parts.store.sql`DELETE FROM commits WHERE stream = ${id} AND first_seq = 1`;
    expect(await muster.call('team.erase', { team })).toEqual({ events, hash });
    expect(await muster.events(team)).toMatchObject([{ seq: 1, type: 'team.erased', data: { events, hash } }]);
  });
}

describe('on SQLite', () => onEitherStore(async () => ({})));
describeWith(['postgres'], 'on Postgres', () =>
  onEitherStore(async () => ({
    MUSTER_DATABASE_URL: (await startPostgres()).url,
    MUSTER_SECRET: 'a-secret-for-this-test',
  })),
);

it('aborts the call of a team that is erased, and logs nothing of its late answer', async () => {
  const [asked, late] = [latch(), latch()];
  const muster = await serve({ behave: (_, { signal }) => (asked.open(signal), late.opened) });
  await muster.team('solo', ['bot']);
  await muster.call('message.post', { team: 'solo', text: 'Hello' });
  const signal = await asked.opened;
  await muster.call('team.erase', { team: 'solo' });
  expect(signal.aborted).toBe(true);
  late.open('Too late.');
  await muster.team('solo', ['bot']);
  expect(await muster.events('solo', 'model.answered')).toEqual([]);
});

it('does not make the call that was open at the fork, and gates the same call again', async () => {
  const { muster, sent, goOnWith } = await mailer();
  const { seq } = (await muster.events('shop', 'call.started')).find(({ data }) => data.tool === 'email');
  await muster.call('audit.fork', { team: 'b', from: 'shop', at: seq });
  await goOnWith('b', 'mock/stubborn');
  let gate;
  for await (gate of muster.client.follow({ team: 'b' })) if (gate.type === 'approval.requested') break;

  expect(gate.data.warning).toMatch('unknown whether it took effect');
  expect(await muster.events('b', 'usage.assumed')).toEqual([]);
  expect(sent).toHaveLength(1);
});

it('forks at every event of a busy history into a team that is paused, and has no call out', async () => {
  const { muster, team } = await newsroomAtWork();
  const asked = muster.requests.length;
  for (const { seq } of await muster.events(team)) {
    await muster.call('audit.fork', { team: `at-${seq}`, from: team, at: seq });
    const { paused, members } = await muster.call('audit.show', { team: `at-${seq}` });
    expect(paused).toBe(true);
    expect(members.flatMap(({ doing }) => doing).join()).not.toMatch(/thinking|running|between/);
  }
  expect(muster.requests).toHaveLength(asked);
});

it('refuses a fork that has no past or no free name, and leaves nothing of it', async () => {
  const { muster } = await mailer();
  const fork = (input) => muster.call('audit.fork', { team: 'b', from: 'shop', ...input });
  await expect(fork({ team: 'SHOP' })).rejects.toMatchObject({ code: 'conflict' });
  await expect(fork({ team: 'a@b' })).rejects.toMatchObject({ code: 'invalid' });
  await expect(fork({ from: 'nobody' })).rejects.toMatchObject({ code: 'not_found' });
  await expect(fork({ at: '2001-01-01' })).rejects.toThrow('no team to fork');
  await expect(fork({ at: 9999 })).rejects.toThrow('no event 9999');
  const outcomes = await Promise.allSettled([fork({ at: 3 }), fork({})]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(await muster.events('b', 'team.forked')).toHaveLength(1);
});

it("erases only with --yes, and leaves none of the team's words in the files of the embedded store", async () => {
  const muster = await serve({ behave: ({ wake }) => wake.text });
  const { data } = muster.server.config;
  const traces = () => readdirSync(data).filter((file) => readFileSync(join(data, file)).includes('Rumpelstiltskin'));
  await muster.team('tale', [{ name: 'bot', soul: 'You are Rumpelstiltskin.' }]);
  await muster.run('tale', 'Rumpelstiltskin '.repeat(5000));
  await muster.call('state.put', { team: 'tale', key: 'Rumpelstiltskin', value: 1 });
  await muster.call('message.list', { team: 'tale' });
  // Rows that were deleted before the erasure lie in free pages.
  await muster.call('state.put', { team: 'tale', key: 'name', value: 'Rumpelstiltskin '.repeat(10_000) });
  await muster.server.muster.parts.store.sql`
    INSERT INTO snapshots SELECT stream, 'old', first_seq, hash, events FROM commits`;
  const shell = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });

  expect(await shell.run('team', 'erase', 'tale')).toMatchObject({ code: 2, stderr: expect.stringMatching('--yes') });
  expect(await shell.json('audit', 'fork', 'tale', '--at', '2', 'retold')).toMatchObject({ team: 'retold' });
  await muster.call('team.erase', { team: 'retold' });
  await muster.call('team.rebuild', { team: 'tale' });
  expect(traces()).not.toEqual([]);
  expect((await shell.run('team', 'erase', 'tale', '--yes')).code).toBe(0);
  expect(traces()).toEqual([]);
});
