import { linesOf } from '#lib/log';
import { VirtualClock } from '#lib/runtime';
import { teamStream } from '#lib/service';
import { auditStoreAt } from './harness/audit.js';
import { atEnd } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { chat, endpoint, PROVIDERS } from './harness/endpoint.js';
import { call } from './harness/mock-model.js';
import { startNats } from './harness/nats.js';
import { startNode, startOutside } from './harness/nodes.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

// The mock's longest answer has 1,000 tokens, so at this price any call may cost a cent. Its usual one costs 50.
const PRICE = { name: 'mock/*', input: 0, output: 10 };
const WORST = 10_000;

const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
const post = async (muster, team, rest) => (await muster.call('message.post', { team, text: 'go', ...rest })).chain;
const needOf = (muster, team) => eventually(async () => (await muster.call('team.get', { team })).needs[0]?.text);
const settled = (muster) =>
  eventually(async () => {
    const credit = await muster.call('credit.get', {});
    return credit.lent === 0 && credit;
  });

async function priced(settings) {
  const muster = await serve({ behave: () => 'done', ...settings });
  await muster.call('price.set', PRICE);
  return muster;
}

it('binds a team that is at work when the balance is set, and lets it go on after a top-up', async () => {
  const answer = latch();
  const muster = await priced({ behave: ({ wake }) => (wake.text === 'go' ? answer.opened : '') });
  await muster.team('pair', ['a', 'b']);
  const chain = await post(muster, 'pair');
  await eventually(() => muster.requests.length === 1);
  await muster.call('credit.add', { amount: WORST - 1 });
  answer.open('@b your turn');

  expect(await needOf(muster, 'pair')).toMatch(
    /^b needs up to \$0\.01, and the account's balance is down to \$0\.009999/,
  );
  expect((await muster.call('chain.get', { team: 'pair', chain })).status).toBe('waiting');
  const restarted = await muster.restart();
  await restarted.call('credit.add', { amount: 1 });
  await eventually(async () => (await restarted.events('pair', 'chain.ended')).length === 1);
  expect(await settled(restarted)).toMatchObject({ spent: 50, balance: WORST - 50 });
  expect((await restarted.call('team.get', { team: 'pair' })).needs).toEqual([]);
});

it('lets only the operator give credit or set prices, and counts a repeated top-up once', async () => {
  const muster = await priced();
  const acme = driverFor({ url: muster.url, token: (await muster.call('account.create', { name: 'acme' })).token });
  const attempts = {
    'credit.add': { amount: 1 },
    'credit.lift': {},
    'price.set': PRICE,
    'credit.get': { account: 'main' },
  };
  for (const [name, input] of Object.entries(attempts))
    await expect(acme.call(name, input)).rejects.toMatchObject({ code: 'forbidden' });

  const topUp = () =>
    muster.call('credit.add', { account: 'acme', amount: 500, note: 'invoice\0 17' }, { key: 'once' });
  await topUp();
  await topUp();
  expect((await acme.call('credit.ledger', {})).items).toMatchObject([{ amount: 500, note: 'invoice\0 17' }]);
  expect(await muster.call('credit.get', {})).toMatchObject({ prepaid: false, added: 0 });
  await expect(muster.call('credit.add', { account: 'acme', amount: -501 })).rejects.toThrow('Only $0.0005 can be');
});

it.each([
  ['a balance', (muster) => muster.call('credit.add', { amount: 1e6 }), {}],
  ["an agent's budget in dollars", () => undefined, { budget: { daily_usd: 1 } }],
])('refuses an unpriced model under %s, and not a free or a scripted one', async (_, limit, agent) => {
  const muster = await serve({ behave: () => 'done' });
  await limit(muster);
  await muster.team('solo', [{ name: 'bot', ...agent }]);
  expect(await muster.run('solo', 'go')).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/muster price set mock\/model/),
  });
  expect(muster.requests).toEqual([]);
  await muster.call('price.set', { name: 'mock/model', input: 0, output: 0 });
  expect((await muster.run('solo', 'go')).status).toBe('settled');
  await muster.team('solo', [{ name: 'bot', ...agent }], { model: 'scripted', script: [{ agent: 'bot', say: 'hi' }] });
  expect((await muster.run('solo', 'go')).result).toBe('hi');
});

it('charges tools and a lost call, and sums the same by team, agent, model, chain and day', async () => {
  const tools = [{ name: 'lookup', description: 'Looks up.', parameters: { type: 'object' }, run: () => 'found' }];
  let hangs = true;
  const behave = ({ step }) => (step === 0 ? [call('lookup')] : hangs ? new Promise(() => undefined) : 'done');
  const first = await priced({ behave, tools });
  await first.call('price.set', { name: 'tool:*', call: 0.002 });
  await first.call('credit.add', { amount: 1e6 });
  await first.team('solo', [{ name: 'bot', tools: ['lookup'] }], { budget: { total_usd: 1 } });
  const chain = await post(first, 'solo');
  await eventually(() => first.requests.length === 2);
  hangs = false;
  const muster = await first.restart();
  await muster.call('chain.get', { team: 'solo', chain, wait: 60 });

  const cost = 50 + 2000 + WORST + 50;
  const by = async (by) => (await muster.call('usage.list', { team: 'solo', by })).items;
  for (const key of ['team', 'agent', 'chain', 'day']) expect(await by(key)).toMatchObject([{ cost }]);
  expect(await by('model')).toMatchObject([{ key: 'mock/model' }, { key: 'tool:lookup', calls: 1, cost: 2000 }]);
  expect((await settled(muster)).spent).toBe(cost);
  const { items } = await muster.call('budget.get', { team: 'solo' });
  expect(items).toContainEqual({ key: 'total_usd', unit: 'cost', limit: 1e6, spent: cost, reserved: 0 });
});

it("holds a remote member's tools to the balance", async () => {
  const tools = [{ name: 'lookup', description: 'Looks up.', parameters: { type: 'object' }, run: () => 'found' }];
  const muster = await serve({ tools });
  await muster.call('price.set', { name: 'tool:lookup', call: 0.002 });
  await muster.call('credit.add', { amount: 0 });
  await muster.team('solo', [{ name: 'far', remote: true, tools: ['lookup'] }]);
  await post(muster, 'solo');
  const held = { team: 'solo', agent: 'far' };
  const { turn, lease } = (await muster.call('turn.take', { ...held, wait: 10 })).turn;
  await muster.call('turn.call', { ...held, turn, lease, tool: 'lookup', arguments: {} });
  expect(await needOf(muster, 'solo')).toContain('far needs up to $0.002');
});

it.each(['team.delete', 'team.erase'])('has %s charge the call that it cuts off, and return the rest', async (end) => {
  // No statement is ever due on this clock, so only the team's end can send one.
  const muster = await priced({ clock: new VirtualClock(), behave: () => new Promise(() => undefined) });
  await muster.call('credit.add', { amount: 1e6 });
  await muster.team('solo', ['bot']);
  await post(muster, 'solo');
  await eventually(() => muster.requests.length === 1);
  const { lent } = await muster.call('credit.get', {});
  expect(lent).toBeGreaterThan(WORST);

  await muster.call('audit.fork', { team: 'copy', from: 'solo' });
  await muster.call('team.delete', { team: 'copy' });
  expect(await muster.call('credit.get', {})).toMatchObject({ lent, spent: 0 });
  await muster.call(end, { team: 'solo' });
  expect(await settled(muster)).toMatchObject({ balance: 1e6 - WORST });
  await muster.call('audit.rebuild', {});
  expect(sum((await muster.call('credit.ledger', {})).items, 'amount')).toBe(1e6 - WORST);
});

it("does not count the wait for a provider's slot against model_timeout", async () => {
  const [clock, answers] = [new VirtualClock(), [latch(), latch()]];
  const provider = await endpoint((_, at) => answers[at].opened);
  const env = { ...PROVIDERS.compatible.env(provider.url), MUSTER_COMPATIBLE_CONCURRENCY: '1' };
  const muster = await serve({ clock, env });
  await muster.team('first', ['bot'], { model: 'compatible/model', limits: { model_timeout: '1h' } });
  await muster.team('second', ['bot'], { model: 'compatible/model', limits: { model_timeout: '1m', retries: 0 } });
  await post(muster, 'first');
  await eventually(() => provider.requests.length === 1);
  const chain = await post(muster, 'second');
  await eventually(async () => (await muster.events('second', 'call.queued')).length === 1);
  clock.advance(30 * 60_000);
  answers[0].open(chat('one'));
  await eventually(() => provider.requests.length === 2);
  expect(await muster.events('second', 'call.abandoned')).toEqual([]);
  clock.advance(60_000);
  expect(await muster.call('chain.get', { team: 'second', chain, wait: 60 })).toMatchObject({
    reason: expect.stringMatching(/in time/),
  });
});

it('is run from the command line', async () => {
  const server = await serve({ behave: () => 'done' });
  const muster = cli({ MUSTER_URL: server.url, MUSTER_TOKEN: server.token });
  await server.team('solo', ['bot'], { budget: { monthly_usd: 5 } });
  const wrong = await muster.run('price', 'set', 'mock/model', '--input', '1');
  expect(wrong.stderr).toContain('needs prices for input and output');
  await muster.json('price', 'set', 'mock/model', '--input', '1', '--output', '10');
  expect((await muster.run('credit', 'add', '0.5', '--note', 'trial')).stdout).toMatch(/Balance +\$0\.50/);
  await server.run('solo', 'go');
  await settled(server);
  expect((await muster.run('credit', 'ledger')).stdout).toMatch(
    /\$0\.50 +added by .*: trial\n.*-\$0\.00006 +spent by solo/,
  );
  expect((await muster.run('budget', 'solo')).stdout).toMatch(/monthly_usd +\$5\.00 +\$0\.00006/);
});

it('books what a process had not reported when it ended, even for a command that does no work', async () => {
  const first = await priced({ clock: new VirtualClock() });
  await first.call('credit.add', { amount: 1e6 });
  await first.team('solo', ['bot']);
  await first.run('solo', 'go');
  expect((await first.call('credit.get', {})).spent).toBe(0);
  const muster = await first.restart({ passive: true, clock: undefined });
  expect(await muster.call('credit.get', {})).toMatchObject({ spent: 50, lent: 0 });
});

describeWith(['postgres', 'nats-server'], 'on two nodes', () => {
  it('pays a few of 50 calls at once in 10 teams, and the rest after a top-up', async () => {
    const release = latch();
    const worst = { parts: [{ type: 'text', text: 'done' }], usage: { input: 10, cached: 0, output: 1000 } };
    const answer = () => release.opened.then(() => worst);
    const [postgres, nats, outside] = await Promise.all([startPostgres(), startNats(), startOutside(answer)]);
    const env = { MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url };
    const nodes = await Promise.all(['a', 'b'].map((name) => startNode(outside, { ...env, MUSTER_NODE: name })));
    atEnd(() => auditStoreAt({ url: postgres.url }));
    const teams = Array.from({ length: 10 }, (_, n) => `team${n}`);
    const shards = teams.map((team) => teamStream('main', team).shard).join();
    await eventually(async () => {
      const shares = await postgres.query('SELECT count(*)::int AS n FROM shards WHERE run IS NOT NULL GROUP BY run');
      return shares.length === 2 && shares.every(({ n }) => n === 32);
    });
    expect(await postgres.query(`SELECT DISTINCT run FROM shards WHERE id IN (${shards})`)).toHaveLength(2);
    const [one, other] = nodes;
    await Promise.all([one.call('price.set', PRICE), ...teams.map((team) => one.team(team, ['bot']))]);
    await other.call('credit.add', { amount: 4.5 * WORST });

    const posts = teams.flatMap((team) => [0, 1, 2, 3, 4].map((n) => ({ team, thread: `t${n}` })));
    const chains = await Promise.all(posts.map(({ team, thread }, n) => post(nodes[n % 2], team, { thread })));
    const statuses = () =>
      Promise.all(posts.map(async ({ team }, n) => (await one.call('chain.get', { team, chain: chains[n] })).status));
    await eventually(() => outside.asked.length >= 4);
    release.open();
    await eventually(async () => !(await statuses()).includes('running'));
    expect((await statuses()).filter((status) => status === 'waiting')).toHaveLength(46);
    expect(outside.asked).toHaveLength(4);
    expect((await settled(other)).balance).toBe(0.5 * WORST);

    await one.call('credit.add', { amount: 45.5 * WORST });
    await eventually(async () => (await statuses()).every((status) => status === 'settled'));
    expect(outside.asked).toHaveLength(50);
    expect(await settled(other)).toMatchObject({ balance: 0, spent: 50 * WORST });
    const booked = (await one.call('credit.ledger', {})).items.filter(({ team }) => team);
    await eventually(async () => sum((await other.call('usage.list', {})).items, 'cost') === -sum(booked, 'amount'));

    // The account's own log: at no event had more been lent or spent than was added.
    const commits = await postgres.query(
      "SELECT events FROM commits JOIN streams ON id = stream WHERE kind = 'account' ORDER BY first_seq",
    );
    let free = 0;
    for (const [, type, , , , , data] of commits.flatMap(linesOf).map(JSON.parse)) {
      if (type === 'balance.topped_up') free += data.amount;
      if (type === 'allowance.lent') free -= data.amount;
      if (type === 'allowance.settled') free += data.returned;
      expect(free).toBeGreaterThanOrEqual(0);
    }
    expect(free).toBe(0);
  });
});
