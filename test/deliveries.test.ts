import { jest } from '@jest/globals';
import { Peers } from '../libs/service/src/peers/peers.js';
import { cli } from './harness/cli.js';
import { call } from './harness/mock-model.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

afterEach(() => jest.restoreAllMocks());

/** ann sends what a person tells her to, as `address=text` pairs, and repeats what comes back. */
function relaying(others = () => '') {
  return (situation) => {
    const { agent, wake, step } = situation;
    if (agent !== 'ann') return others(situation);
    if (wake.from !== 'user') return `${wake.reason}: ${wake.text}`;
    const pairs = wake.text.split(' ').map((pair) => pair.split('='));
    return step === 0 ? pairs.map(([to, text]) => call('message_agent', { to, text })) : '';
  };
}

async function teams(settings) {
  const muster = await serve(settings);
  await muster.team('desk', ['ann', { name: 'bob', description: 'Checks facts' }], { limits: { cooldown: 0 } });
  await muster.team('ops', ['lee']);
  return muster;
}

const botChat = async (muster, team, agent) =>
  (await muster.call('bot.messages', { team, agent })).items.map(({ author, text }) => `${author}: ${text}`);
const results = async (muster) => (await muster.events('desk', 'tool.finished')).map(({ data }) => data.result);

it('carries messages to another team in order and once, across a restart, and shows them', async () => {
  const restarted = latch();
  const first = await teams({ behave: relaying(({ wake }) => restarted.opened.then(() => `re ${wake.text}`)) });
  const { chain } = await first.call('message.post', { team: 'desk', text: 'ops/lee=one LEE=two lee=two' });
  await eventually(async () => (await botChat(first, 'ops', 'lee')).length === 2);
  const { items: open } = await first.call('delivery.list', { team: 'desk', open: true });
  expect(open).toMatchObject(['two', 'one'].map((text) => ({ to: 'ops/lee', text, status: 'queued' })));
  expect((await results(first)).map((result) => JSON.parse(result).delivery_id)).toEqual(
    [1, 0, 0].map((at) => open[at].id),
  );

  const muster = await first.restart();
  restarted.open();
  expect(await muster.call('chain.get', { team: 'desk', chain, wait: 60 })).toMatchObject({ status: 'settled' });
  expect(await botChat(muster, 'ops', 'lee')).toEqual(['desk/ann: one', 'desk/ann: two', 'lee: re one', 'lee: re two']);
  expect((await muster.events('desk', 'wake.queued')).map(({ data }) => data.reason)).toEqual([
    'delivery_answer',
    'delivery_answer',
  ]);

  const { run } = cli({ MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token });
  expect((await run('delivery', 'list', 'desk')).stdout).toMatch(/ann +ops\/lee +answered +two\n.*answered +one\n/);
  expect((await run('delivery', 'get', 'desk', String(open[0].id))).stdout).toMatch(/reply +re two/);
  await expect(muster.call('delivery.get', { team: 'desk', delivery: chain })).rejects.toMatchObject({
    code: 'not_found',
  });
});

it('gives an error with the known names, and no receipt, for an address that leads nowhere', async () => {
  const muster = await teams({ behave: relaying() });
  await muster.run('desk', 'leo=x');
  await muster.run('desk', 'desk/lee=x');
  await muster.run('desk', 'peer:lab=x');
  expect(await results(muster)).toEqual([
    expect.stringMatching(/^No bot has the address "leo". Addresses: ann, bob, .*ops\/lee\.$/),
    expect.stringContaining('No bot has the address "desk/lee".'),
    'No peer "lab". Peers: none.',
  ]);
  expect(await muster.events('desk', 'delivery.queued')).toEqual([]);
  expect((await muster.run('desk', 'father=x')).result).toBe(
    'delivery_failed: father takes requests only from people.',
  );
});

it('tells a bot in its Bot Chat whom it can message, unless the protocol is off', async () => {
  const muster = await serve();
  await muster.team(
    'desk',
    ['ann', { name: 'bob', description: 'Checks facts' }, { name: 'cy', bot_protocol: false }],
    {
      edges: [{ from: 'ann', to: 'bob' }],
    },
  );
  for (const agent of ['ann', 'cy']) {
    const { chain } = await muster.call('bot.send', { team: 'desk', agent, text: 'Hello' });
    await muster.call('chain.get', { team: 'desk', chain, wait: 60 });
  }
  const [ann, cy] = muster.requests.map(({ system, tools }) => JSON.stringify([system, tools]));
  expect(ann).toContain('The bots beside you:\\n- bob: Checks facts"');
  expect(Buffer.byteLength(ann)).toBeLessThan(8000);
  expect(cy).not.toContain('message_agent');
});

describe('with a stand-in for a peer', () => {
  function standIn(takeTurn) {
    jest.spyOn(Peers.prototype, 'names').mockResolvedValue(['Lab']);
    return jest.spyOn(Peers.prototype, 'takeTurn').mockImplementation(takeTurn).mock.calls;
  }
  const untilAborted = (_, { signal }) =>
    new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

  it('asks one turn after another in one conversation, and hears of a reply, a silence and a failure', async () => {
    const allSent = latch();
    const asked = standIn(async ({ messages: [{ text }] }) => {
      await allSent.opened;
      if (text === 'fail') throw new Error('Lab refused the key.');
      return { text: text === 'hush' ? '[SILENT]' : '42' };
    });
    const muster = await teams({ behave: relaying() });
    const running = muster.run('desk', 'peer:lab=ask peer:lab=hush peer:lab=fail');
    await eventually(async () => (await muster.events('desk', 'turn.ended')).length === 1);
    expect(asked).toHaveLength(1);
    allSent.open();
    await running;
    const { conversation } = asked[0][0];
    expect(asked.map(([turn]) => turn)).toMatchObject(
      ['ask', 'hush', 'fail'].map((text) => ({
        peer: 'Lab',
        conversation,
        depth: 2,
        messages: [{ author: 'desk/ann', text }],
      })),
    );
    expect((await muster.call('delivery.list', { team: 'desk' })).items).toMatchObject([
      { to: 'peer:Lab', status: 'failed', reason: 'Lab refused the key.' },
      { status: 'silent' },
      { status: 'answered', reply: '42' },
    ]);
  });

  it('asks again with the same key after a restart, and says that only a stop withdraws the turn', async () => {
    const asked = standIn(untilAborted);
    const first = await teams({ behave: relaying() });
    const { chain } = await first.call('message.post', { team: 'desk', text: 'peer:lab=ask' });
    await eventually(() => asked.length === 1);
    const muster = await first.restart();
    await eventually(() => asked.length === 2);
    await muster.call('chain.stop', { team: 'desk', chain });
    const [before, after] = asked.map(([, context]) => context);
    await eventually(() => after.signal.aborted);
    expect([before.key, before.signal.aborted, before.isWithdrawn(), after.isWithdrawn()]).toEqual([
      after.key,
      true,
      false,
      true,
    ]);
  });

  it('gives it a seat in a room', async () => {
    const asked = standIn(async ({ messages }) => ({ text: messages[0].author === 'user' ? 'From the lab' : 'Pass.' }));
    const muster = await teams({ behave: ({ wake }) => `Heard ${wake.from}` });
    await muster.call('room.create', { team: 'desk', name: 'den', members: ['peer:lab', 'bob'] });
    const { chain } = await muster.call('room.post', { team: 'desk', room: 'den', text: 'Go' });
    expect(await muster.call('chain.get', { team: 'desk', chain, wait: 60 })).toMatchObject({
      status: 'settled',
      result: 'Heard peer:Lab',
    });
    expect(asked[1][0]).toMatchObject({ conversation: asked[0][0].conversation, messages: [{ author: 'desk/bob' }] });
  });
});
