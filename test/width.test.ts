import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { ModelError } from '#lib/models';
import { SETTLED_KEPT } from '#lib/team';
import { scratchFolder } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { serve } from './harness/server.js';

it('only a small team has every pair of members spelt out as edges', async () => {
  const muster = await serve();
  const edgesOf = async (members, more) => {
    await muster.team(
      'crowd',
      Array.from({ length: members }, (_, at) => `m${at}`),
      more,
    );
    return (await muster.call('team.get', { team: 'crowd' })).edges;
  };
  expect(await edgesOf(32)).toHaveLength(32 * 31);
  expect(await edgesOf(33)).toEqual([]);
  expect(await edgesOf(33, { edges: [{ from: 'm1', to: 'm2' }] })).toEqual([{ from: 'm1', to: 'm2' }]);
});

it('warns of every member that cannot work, among many that are equipped alike', async () => {
  const muster = await serve();
  const tools = [['skills'], ['skills'], ['abacus'], ['abacus'], ['skills']];
  const agents = tools.map((own, at) => ({ name: `m${at}`, tools: own }));
  const { warnings } = await muster.call('team.apply', { name: 'crowd', model: 'mock/model', agents });
  expect(warnings).toEqual([expect.stringMatching(/^m2 cannot use "abacus"/), expect.stringMatching(/^m3 cannot/)]);
});

describe('contacts', () => {
  it('come in shorter pages where their avatars are large', async () => {
    const muster = await serve();
    const avatar = `data:image/png;base64,${'A'.repeat(99_000)}`;
    const agents = Array.from({ length: 25 }, (_, at) => ({ name: `bot-${at}`, avatar }));
    for (const [at, team] of ['one', 'two', 'three', 'four', 'five'].entries())
      await muster.team(team, agents.slice(5 * at, 5 * at + 5));
    const first = await muster.call('contact.list', { kind: 'bot', limit: 1000 });
    const second = await muster.call('contact.list', { kind: 'bot', limit: 1000, after: first.next });
    expect([first.items.length, second.items.length, second.next]).toEqual([21, 6, null]);
    expect([...first.items, ...second.items].filter((bot) => bot.avatar === avatar)).toHaveLength(25);
  });

  it('are found by their address among many of one name, of which a refusal names a few', async () => {
    const muster = await serve();
    const teams = Array.from({ length: 12 }, (_, at) => `desk-${at}`);
    for (const team of teams) await muster.team(team, ['ann']);
    for (const team of teams)
      expect(await muster.call('agent.find', { address: `${team}/ann` })).toEqual({ team, agent: 'ann' });
    await expect(muster.call('agent.find', { address: 'ann' })).rejects.toThrow(/: (desk-\d+\/ann,? ){10}and more\.$/);
  });
});

it('lists the tasks that are archived among the others, as they were left', async () => {
  const muster = await serve();
  const team = 'board';
  await muster.team(team, ['ann']);
  await muster.call('task.create', { team, subject: 'of a namesake' });
  await muster.call('task.update', { team, id: 1, note: 'stale' });
  await muster.call('team.delete', { team });
  await muster.team(team, ['ann']);
  const ids = Array.from({ length: SETTLED_KEPT + 4 }, (_, at) => at + 1);
  const inProcess = (name, input) => muster.server.muster.call(name, { team, ...input });
  await Promise.all(ids.map(() => inProcess('task.create', { subject: 'a\0b', description: 'more', owner: 'ann' })));
  await muster.call('task.update', { team, id: 1, status: 'completed' });
  await muster.call('task.update', { team, id: 3, status: 'cancelled', owner: '', note: 'why not' });
  const { seq } = await muster.call('team.get', { team });
  const before = await muster.call('task.list', { team, limit: 4 });
  await Promise.all(ids.slice(4).map((id) => inProcess('task.update', { id, status: 'completed' })));

  await expect(muster.call('task.update', { team, id: 3, note: 'late' })).rejects.toThrow('is archived');
  expect(await muster.call('task.list', { team, limit: 4 })).toEqual(before);
  const listed = async (more) =>
    (await muster.call('task.list', { team, limit: 2, ...more })).items.map(({ id }) => id);
  expect(await listed({ status: 'completed' })).toEqual([1, 5]);
  expect(await listed({ status: 'pending' })).toEqual([2, 4]);
  expect(await listed({ after: '2' })).toEqual([3, 4]);
  const { changes } = await muster.call('audit.diff', { team, from: String(seq) });
  expect(changes.filter(({ section }) => section === 'tasks')).toHaveLength(SETTLED_KEPT);
});

it('goes on with a list of keys where it was, whatever is deleted meanwhile', async () => {
  const muster = await serve();
  const team = 'shelf';
  await muster.team(team, ['ann']);
  for (const key of ['a', 'b', 'c', 'd']) await muster.call('state.put', { team, key, value: 1 });
  const { next } = await muster.call('state.list', { team, limit: 2 });
  for (const key of ['a', 'b']) await muster.call('state.delete', { team, key });
  for (const key of ['a', 'c']) await muster.call('state.put', { team, key, value: 2 });
  const { items } = await muster.call('state.list', { team, after: next });
  expect(items.map(({ key, version }) => `${key}${version}`)).toEqual(['c2', 'd1', 'a2']);
});

it("lists the account's routines as their teams have them, without loading a team", async () => {
  const first = await serve({
    behave: ({ wake }) => {
      if (wake.text === 'Fail.') throw new ModelError('fatal', 'No.');
      return 'Done.';
    },
  });
  const [team, agent] = ['desk', 'ann'];
  const routine = (name, prompt = 'Work.') => ({ name, agent, schedule: '0 9 1 1 *', prompt });
  await first.team('gone', [agent], { routines: [routine('old')] });
  await first.call('team.delete', { team: 'gone' });
  await first.team('gone', [agent]);
  const routines = [routine('good'), routine('bad', 'Fail.'), routine('paused'), routine('dropped')];
  await first.team(team, [agent], { routines });
  for (const name of ['good', 'bad', 'bad']) {
    const { chain } = await first.call('routine.run', { team, agent, routine: name });
    await first.call('chain.get', { team, chain, wait: 20 });
  }
  await first.call('routine.update', { team, agent, routine: 'bad', name: 'worse' });
  await first.call('routine.pause', { team, agent, routine: 'paused' });
  await first.call('routine.delete', { team, agent, routine: 'dropped' });
  const { items } = await first.call('routine.list', { team });
  expect(items.map(({ failures }) => failures)).toEqual([0, 2, 0]);

  const muster = await first.restart();
  const sql = jest.spyOn(muster.server.muster.parts.store, 'sql');
  expect((await muster.call('routine.overview', {})).items).toEqual(items);
  expect(sql.mock.calls.filter(([text]) => text.join().includes('FROM commits'))).toEqual([]);
});

it('pages through usage by each group, with the deleted teams first', async () => {
  const muster = await serve();
  for (const team of ['!early', 'gone', 'late']) {
    await muster.team(team, [`${team}-member`]);
    const { chain } = await muster.call('message.post', { team, text: 'Hello.' });
    await muster.call('chain.get', { team, chain, wait: 20 });
  }
  await muster.call('team.delete', { team: 'gone' });
  const keys = async (by) => {
    const all = [];
    for await (const { key } of muster.client.all('usage.list', { by, limit: 1 })) all.push(key);
    return all;
  };
  expect(await keys('team')).toEqual(['(deleted)', '!early', 'late']);
  expect(await keys('agent')).toEqual(['!early-member', 'gone-member', 'late-member']);
});

it('replays an export that is large enough to be checked in another thread, and finds a change in it', async () => {
  const muster = await serve();
  const team = 'heavy';
  await muster.team(team, ['ann']);
  for (let at = 0; at < 18; at++) await muster.call('state.put', { team, key: 'k', value: 'v'.repeat(500_000) });
  const { run, json } = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });
  const path = join(scratchFolder(), 'heavy.jsonl');
  await run('audit', 'export', team, '--out', path);
  const text = await readFile(path, 'utf8');
  expect(text.length).toBeGreaterThan(16 * 1024 * 1024);
  expect(await json('audit', 'replay', '--file', path)).toEqual(await muster.call('audit.replay', { team }));
  await writeFile(path, text.replace('"version":18', '"version":19'));
  const { seq } = await muster.call('team.get', { team });
  expect(await run('audit', 'replay', '--file', path)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Event ${seq} was changed`),
  });
});

it("finds the account's exposures without asking the teams that never had one", async () => {
  const muster = await serve();
  for (const team of ['open', 'shut']) await muster.team(team, ['ann']);
  await muster.call('exposure.create', { team: 'open', peer: 'hq' });
  expect((await muster.call('team.list', { exposed: true })).items).toMatchObject([{ name: 'open' }]);
});
