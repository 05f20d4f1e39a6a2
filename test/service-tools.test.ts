import { linesOf } from '#lib/log';
import { VirtualClock } from '#lib/runtime';
import { teamStream } from '#lib/service';
import { accountStream } from '../libs/service/src/toolbox.js';
import { call } from './harness/mock-model.js';
import { startNats } from './harness/nats.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith, launch } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const refund = {
  name: 'refund',
  description: 'Pays an order back.',
  parameters: { type: 'object', required: ['order'] },
};

/** Calls the tool that the message names, and closes with its result. */
function behave({ step, wake }, { messages }) {
  return step === 0 ? [call(wake.text, { order: 'A-17' })] : messages.at(-1).content[0].output.value;
}

function shopOn(muster) {
  return {
    ask: async (tool = 'refund', team = 'shop') => {
      const { chain } = await muster.call('message.post', { team, text: tool, metadata: { customer: 'ana' } });
      return async (server = muster) => (await server.call('chain.get', { team, chain, wait: 30 })).result;
    },
    gate: () => eventually(async () => (await muster.call('approval.list', {})).items[0]),
    take: async () => (await muster.call('call.take', { tools: ['refund'], wait: 30 })).call,
    end: ({ team, turn, lease }, ending) => muster.call('call.end', { team, turn, lease, ...ending }),
    trusted: async () => (await muster.call('tool.list', {})).items[0]?.trusted,
  };
}

async function shop(offer = {}, trusted = true) {
  const clock = new VirtualClock();
  const muster = await serve({ clock, behave });
  await muster.call('tool.offer', { ...refund, ...offer });
  await muster.call('tool.trust', { name: 'refund', trusted });
  await muster.team('shop', [{ name: 'clerk', tools: ['refund', 'order_status'] }]);
  return { muster, clock, ...shopOn(muster) };
}

it('gates a tool until a person allows it for good, and again once it has changed', async () => {
  const { muster, ask, gate, take, end, trusted } = await shop({}, false);
  const first = await ask();
  const { id } = await gate();
  expect(await muster.call('call.take', { tools: ['refund'] })).toEqual({});
  await muster.call('approval.decide', { team: 'shop', id, decision: 'allow', always: true });
  const taken = await take();
  expect(taken).toMatchObject({
    tool: 'refund',
    arguments: { order: 'A-17' },
    agent: 'clerk',
    metadata: { customer: 'ana' },
  });
  await end(taken, { result: { paid: 12 } });
  expect(await first()).toBe('{"paid":12}');

  await eventually(trusted);
  const second = await ask();
  await end(await take(), { error: 'Already paid.' });
  expect(await second()).toBe('Already paid.');

  await muster.call('tool.offer', { ...refund, description: 'Pays everything back.' });
  await ask();
  expect(await gate()).toMatchObject({ tool: 'refund' });
});

it('gives a call to exactly one of the services that ask', async () => {
  const { muster, ask } = await shop();
  await ask();
  await eventually(async () => (await muster.events('shop', 'call.started')).length === 2);
  const answers = await Promise.all(Array.from({ length: 8 }, () => muster.call('call.take', { tools: ['refund'] })));
  expect(answers.filter((answer) => answer.call)).toHaveLength(1);
});

it('offers a repeatable call again, with the same key, when its holder dies', async () => {
  const { clock, ask, take, end } = await shop({ repeatable: true });
  const result = await ask();
  const first = await take();
  clock.advance(30_000);
  const second = await take();

  expect(second.key).toBe(first.key);
  await expect(end(first, { result: 'late' })).rejects.toMatchObject({ code: 'conflict' });
  await end(second, { result: 'paid' });
  expect(await result()).toBe('paid');
});

it('does not repeat any other call, and gates it when a later chain makes it again', async () => {
  const { muster, clock, ask, take, gate } = await shop();
  const result = await ask();
  await take();
  clock.advance(30_000);

  expect(await result()).toContain('Outcome unknown');
  await ask();
  expect((await gate()).warning).toContain('unknown whether it took effect');
  expect(await muster.call('call.take', { tools: ['refund'] })).toEqual({});
});

it('starts a call that takes ten minutes once, even across a restart', async () => {
  const { muster, clock, ask, take } = await shop();
  const result = await ask();
  const { team, turn, lease } = await take();
  const restarted = await muster.restart();
  for (let beat = 0; beat < 30; beat++) {
    clock.advance(20_000);
    await restarted.call('call.heartbeat', { team, turn, lease });
  }
  await restarted.call('call.end', { team, turn, lease, result: 'paid' });

  expect(await result(restarted)).toBe('paid');
  expect(await restarted.events('shop', 'call.taken')).toHaveLength(1);
});

it('refuses a tool that a model could not be offered', async () => {
  const { muster } = await shop();
  await expect(muster.call('tool.offer', { ...refund, name: 'team_chat_send' })).rejects.toThrow('built-in');
  await expect(muster.call('tool.offer', { ...refund, parameters: { type: 'string' } })).rejects.toThrow(
    '"type": "object"',
  );
  await muster.call('tool.withdraw', { name: 'refund' });
  expect((await muster.call('tool.list', {})).items).toEqual([]);
});

it('runs the example', async () => {
  const { muster, ask, gate } = await shop();
  const { token } = await muster.call('token.create', { name: 'orders', role: 'service' });
  launch(process.execPath, ['examples/integrations/service-tool.mjs'], {
    env: { MUSTER_URL: muster.url, MUSTER_TOKEN: token },
  });
  await eventually(async () =>
    (await muster.call('agent.get', { team: 'shop', agent: 'clerk' })).tools.includes('order_status'),
  );
  const result = await ask('order_status');
  await muster.call('approval.decide', { team: 'shop', id: (await gate()).id, decision: 'allow' });
  expect(JSON.parse(await result())).toEqual({ status: 'shipped', carrier: 'rail' });
});

describeWith(['postgres', 'nats-server'], 'a letter to a stream on another node', () => {
  it('is carried once, through a loss of NATS and a restart of its sender', async () => {
    const [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
    const env = {
      MUSTER_DATABASE_URL: postgres.url,
      MUSTER_NATS_URL: nats.url,
      MUSTER_SECRET: 'a-secret-for-this-test',
    };
    const nodes = [await serve({ behave, env }), await serve({ behave, env })];
    await eventually(() => nodes.every(({ server }) => server.muster.parts.runtime.shardsHeld === 32));
    const account = accountStream('main');
    const holds = ({ server }, { shard }) => server.muster.parts.cluster.ownership.holds(shard);
    const sender = nodes.find((node) => !holds(node, account));
    const receiver = nodes.find((node) => node !== sender);
    const team = Array.from({ length: 50 }, (_, n) => `shop${n}`).find((name) =>
      holds(sender, teamStream('main', name)),
    );
    await sender.call('tool.offer', refund);
    await sender.team(team, [{ name: 'clerk', tools: ['refund'] }]);
    await shopOn(sender).ask('refund', team);
    const { id } = await shopOn(sender).gate();

    await nats.stop();
    await sender.call('approval.decide', { team, id, decision: 'allow', always: true });
    expect(await shopOn(sender).trusted()).toBe(false);
    await sender.server.close();
    await nats.start();

    await eventually(shopOn(receiver).trusted);
    await eventually(async () => (await receiver.events(team, 'letter.delivered')).length === 1);
    const commits = await postgres.query('SELECT events FROM commits WHERE stream = $1', [account.id]);
    expect(
      commits
        .flatMap(linesOf)
        .join()
        .match(/"letter\.received"/g),
    ).toHaveLength(1);
  });
});

describeWith(['postgres', 'nats-server'], 'a team that cannot be reached', () => {
  it('does not keep a service from the later calls of other teams', async () => {
    const [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
    const env = {
      MUSTER_DATABASE_URL: postgres.url,
      MUSTER_NATS_URL: nats.url,
      MUSTER_SECRET: 'a-secret-for-this-test',
    };
    const [near, far] = [await serve({ behave, env, lease: 4000 }), await serve({ behave, env, lease: 4000 })];
    await eventually(() => [near, far].every(({ server }) => server.muster.parts.runtime.shardsHeld === 32));
    await near.call('tool.offer', refund);
    await near.call('tool.trust', { name: 'refund', trusted: true });
    const teams = [];
    for (const { server } of [far, near]) {
      const holds = (name) => server.muster.parts.cluster.ownership.holds(teamStream('main', name).shard);
      const team = Array.from({ length: 50 }, (_, n) => `shop${n}`).find(holds);
      await near.team(team, [{ name: 'clerk', tools: ['refund'] }]);
      await shopOn(near).ask('refund', team);
      teams.push(team);
      await eventually(async () => (await postgres.query('SELECT 1 FROM service_calls')).length === teams.length);
    }
    await nats.stop();
    expect(await shopOn(near).take()).toMatchObject({ team: teams[1] });
    await nats.start();
    expect(await eventually(shopOn(near).take)).toMatchObject({ team: teams[0] });
  });
});
