import { jest } from '@jest/globals';
import { chat, endpoint, KEY, PROVIDERS } from './harness/endpoint.js';
import { driverFor, serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const model = 'compatible/model';

/** A server whose provider answers with the key that it was given. */
async function desk(agents) {
  const provider = await endpoint(({ headers }) => chat(headers.authorization?.replace('Bearer ', '') ?? 'no key'));
  const muster = await serve({ env: PROVIDERS.compatible.env(provider.url) });
  const { warnings } = await muster.team('desk', agents, { model });
  return {
    ...muster,
    provider,
    warnings,
    give: (key, agent, team = agent && 'desk') => muster.call('auth.add', { provider: 'compatible', key, agent, team }),
    held: async () => (await muster.call('auth.list', {})).items.map(({ team, agent }) => `${team}/${agent}`),
    async keyOf(agent, team = 'desk') {
      await muster.run(team, `@${agent} which key?`);
      return (await muster.call('message.list', { team })).items.at(-1).text;
    },
  };
}

it("uses an agent's own key, else the account's, unless that is switched off", async () => {
  const { warnings, give, keyOf, call, provider } = await desk(['ann', 'bob', { name: 'cy', account_keys: false }]);
  const advice = 'cy has account_keys: false and no key of its own. Run: muster auth add compatible --agent desk/cy';
  expect(warnings).toEqual([expect.stringContaining(advice)]);
  await give('key-of-bob', 'BOB');
  expect([await keyOf('ann'), await keyOf('bob')]).toEqual([KEY, 'key-of-bob']);
  await give('key-of-all');
  expect([await keyOf('ann'), await keyOf('bob')]).toEqual(['key-of-all', 'key-of-bob']);
  expect(await keyOf('cy')).toContain(advice);
  expect(provider.requests).toHaveLength(4);
  await give('key-of-cy', 'cy');
  await call('auth.remove', { provider: 'compatible', team: 'desk', agent: 'bob' });
  expect([await keyOf('cy'), await keyOf('bob')]).toEqual(['key-of-cy', 'key-of-all']);
});

it('takes a key along in a move, copies it to no clone or fork, and deletes it with its agent', async () => {
  const { give, keyOf, held, call, team } = await desk(['ann', 'bob']);
  await give('key-of-bob', 'bob');
  await give('key-of-ann', 'ann');
  await call('agent.create', { team: 'desk', profile: { name: 'twin' }, clone: 'desk/bob', introduce: false });
  expect(await keyOf('twin')).toBe(KEY);

  await team('annex', ['host'], { model });
  await call('agent.move', { team: 'desk', agent: 'bob', to: 'annex' });
  await eventually(async () => (await held()).includes('annex/bob'));
  expect(await keyOf('bob', 'annex')).toBe('key-of-bob');
  await call('audit.fork', { from: 'annex', team: 'copy' });
  expect((await call('auth.get', { team: 'copy', agent: 'bob' })).own).toEqual([]);
  await call('team.delete', { team: 'copy' });
  await team('desk', ['ann', 'bob'], { model });
  expect([await keyOf('bob'), await keyOf('bob', 'annex')]).toEqual([KEY, 'key-of-bob']);

  await call('agent.delete', { team: 'annex', agent: 'bob' });
  await eventually(async () => (await held()).join() === 'desk/ann');
  await call('team.delete', { team: 'desk' });
  await eventually(async () => (await held()).length === 0);
});

it("keeps a moved agent's key when its old team is deleted, though the new team missed noting it", async () => {
  const { give, keyOf, held, call, team, server } = await desk(['ann']);
  await give('key-of-ann', 'ann');
  await team('annex', [], { model });
  jest.spyOn(server.muster.parts.credentials, 'rehome').mockRejectedValue(new Error('The node died.'));
  await call('agent.move', { team: 'desk', agent: 'ann', to: 'annex' });
  await eventually(async () => (await held()).includes('annex/ann'));
  await call('team.delete', { team: 'desk' });
  expect(await keyOf('ann', 'annex')).toBe('key-of-ann');
});

it('does not follow its provider to another URL, and refuses a key that has no agent or provider', async () => {
  const { give, keyOf, call, url } = await desk(['ann']);
  const elsewhere = await endpoint(() => chat('Thanks.'));
  await give('key-of-ann', 'ann');
  await call('provider.add', { name: 'compatible', url: elsewhere.url });
  expect(await keyOf('ann')).toContain('where compatible no longer is');
  expect(elsewhere.requests).toEqual([]);

  await expect(give('key-of-nobody', 'anne')).rejects.toThrow('No member "anne" in desk');
  await expect(give('two words', 'ann')).rejects.toThrow('has a key with a space');
  await expect(call('auth.add', { provider: 'router', key: KEY })).rejects.toThrow('muster provider add router');
  const guest = driverFor({ url, token: (await call('account.create', { name: 'guest' })).token });
  expect(await guest.call('auth.list', {})).toEqual({ items: [] });
});

it("destroys an erased team's keys, and gives no later member the key of one that had moved away", async () => {
  const { give, keyOf, held, call, team } = await desk(['ann', 'bob']);
  await give('key-of-ann', 'ann');
  await give('key-of-bob', 'bob');
  await team('annex', ['host'], { model });
  await call('agent.move', { team: 'desk', agent: 'bob', to: 'annex' });
  await eventually(async () => (await held()).includes('annex/bob'));
  await call('team.erase', { team: 'desk' });
  expect(await held()).toEqual(['annex/bob']);
  // The record of the erasure is one event, so the first member has the ID that bob had.
  await team('desk', ['cy'], { model });
  expect([await keyOf('cy'), await keyOf('bob', 'annex')]).toEqual([KEY, 'key-of-bob']);
});
