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
