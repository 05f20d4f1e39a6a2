import { setTimeout as delay } from 'node:timers/promises';
import { scratchFolder } from './harness/cleanup.js';
import { call } from './harness/mock-model.js';
import { startNats } from './harness/nats.js';
import { startNode, startOutside } from './harness/nodes.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually, seeded } from './harness/waiting.js';

const agent = 'scout';
const behave = ({ wake, step }) =>
  step === 0 && wake.text === 'I like tea'
    ? [call('memory_write', { name: 'drink', text: 'tea' })]
    : `Re: ${wake.text}`;

async function say(node, team, text, more) {
  const { chain } = await node.call('bot.send', { team, agent, text, ...more });
  return node.call('chain.get', { team, chain, wait: 60 });
}

/** Two teams, and in the first a bot that has a past. */
async function settle(node, more) {
  await node.team('red', ['ann']);
  await node.team('blue', ['bob']);
  await node.call('agent.create', {
    team: 'red',
    profile: { name: agent, model: 'mock/model', soul: 'Be brief.' },
    introduce: false,
  });
  await say(node, 'red', 'I like tea', more);
  return belongings(node, 'red');
}

async function belongings(node, team) {
  const { items } = await node.call('bot.messages', { team, agent });
  const messages = items.map(({ author, text, time, attachments }) => ({
    author,
    text,
    time,
    files: attachments?.map(({ parts }) => parts),
  }));
  return { ...(await node.call('agent.export', { team, agent })), messages };
}

async function homes(node) {
  const teams = await Promise.all(['red', 'blue'].map((team) => node.call('team.get', { team })));
  return teams.flatMap(({ name, members }) =>
    members.filter((member) => member.name === agent).map(({ status }) => [name, status]),
  );
}

it('takes profile, memory, routines, history, files and working context along, and back again', async () => {
  let muster = await serve({ behave });
  const data = Buffer.from('The code is 4711.').toString('base64');
  const before = await settle(muster, { attachments: [{ name: 'code.txt', data }] });
  await muster.call('routine.create', { team: 'red', agent, name: 'digest', schedule: 'every 2h', prompt: 'Sum up.' });

  for (const [team, to] of [
    ['red', 'blue'],
    ['blue', 'default'],
    ['default', 'red'],
    ['red', 'blue'],
  ]) {
    await muster.call('agent.move', { team, agent, to });
    expect(await muster.call('agent.find', { address: agent })).toEqual({ team: to, agent });
    expect(await belongings(muster, to)).toEqual(before);
  }
  expect((await muster.call('routine.overview', {})).items).toMatchObject([{ team: 'blue', agent, name: 'digest' }]);
  expect((await muster.call('contact.list', { team: 'blue', kind: 'bot' })).items[1]).toMatchObject({
    unread: 1,
    last: { text: 'Re: I like tea' },
  });

  await say(muster, 'blue', 'Where were we?');
  const live = JSON.stringify(muster.requests.at(-1).messages);
  expect(live.match(/Re: I like tea/g)).toHaveLength(1);
  expect(live).toContain('4711');
  const answer = (await muster.events('blue', 'model.answered')).at(-1);
  expect((await muster.call('audit.prompt', { team: 'blue', seq: answer.seq })).matches).toBe(true);
  muster = await muster.restart();
  await say(muster, 'blue', 'And now?');
  expect(JSON.stringify(muster.requests.at(-1).messages).startsWith(live.slice(0, -1))).toBe(true);
});

it('takes sessions, unread counts and calls for a person along', async () => {
  const muster = await serve({ behave });
  await settle(muster);
  await say(muster, 'red', 'About the VAT, @user', { session: 'Taxes' });
  await say(muster, 'red', 'About Rome', { session: 'trips' });
  await muster.call('thread.read', { team: 'red', thread: '@session/scout/trips' });
  await muster.call('agent.move', { team: 'red', agent, to: 'blue' });
  expect(await muster.call('agent.move', { team: 'blue', agent, to: 'red' })).toMatchObject({ warnings: [] });

  expect((await muster.call('session.list', { team: 'red', agent })).items).toMatchObject([
    { name: 'trips', unread: 0, needs_you: false, last: { text: 'Re: About Rome' } },
    { name: 'Taxes', unread: 1, needs_you: true },
  ]);
  expect((await muster.call('inbox.list', {})).items).toMatchObject([{ team: 'red', thread: '@session/scout/taxes' }]);
  await say(muster, 'red', 'Go on', { session: 'taxes' });
  const prompt = JSON.stringify(muster.requests.at(-1).messages);
  expect(['VAT', 'Rome', 'I like tea'].filter((words) => prompt.includes(words))).toEqual(['VAT']);
  expect((await muster.call('bot.messages', { team: 'red', agent, session: 'taxes' })).items).toHaveLength(4);
});

it('says what did not go along, and says so again to a repeated request', async () => {
  const muster = await serve({ behave: () => 'Noted.' });
  await settle(muster);
  await say(muster, 'red', 'Hello', { session: 'aside' });
  await muster.call('exposure.create', { team: 'red', agent, peer: 'lab' });
  // These reach no model, and so are in no working context.
  await muster.call('agent.pause', { team: 'red', agent });
  for (let n = 0; n < 17; n++) await muster.call('bot.send', { team: 'red', agent, text: 'x'.repeat(250_000) });
  await muster.call('agent.stop', { team: 'red', agent });
  const move = () => muster.call('agent.move', { team: 'red', agent, to: 'blue' }, { key: 'once' });
  const moved = await move();
  expect(moved.warnings).toEqual([
    expect.stringMatching(
      /^Only the latest \d+ messages of the Bot Chat went along. Earlier ones are in the log of red/,
    ),
    'The session "aside" and any older ones did not fit. They are in the log of red.',
    expect.stringContaining('The key of the peer lab no longer works.'),
  ]);
  expect(await move()).toEqual(moved);
  const { items } = await muster.call('bot.messages', { team: 'blue', agent, limit: 1 });
  expect(items).toMatchObject([{ notice: true, text: 'Earlier messages are in the log of red.' }]);
});

it('leaves it whole where it was if the other team refuses, and answers a repeated request as the first', async () => {
  const muster = await serve({ behave });
  const before = await settle(muster, { attachments: [{ name: 'code.txt', data: btoa('4711') }] });
  await muster.team('taken', ['Scout']);
  const move = (to, key) => muster.call('agent.move', { team: 'red', agent, to }, { key });
  await expect(move('taken')).rejects.toThrow('scout stays where it is. taken already has a member named "Scout".');
  const { id } = await muster.call('team.get', { team: 'taken' });
  expect(await muster.server.muster.parts.store.sql`SELECT 1 FROM blobs WHERE owner = ${id}`).toEqual([]);
  await expect(move('nowhere')).rejects.toThrow('No team "nowhere"');
  await expect(move('RED')).rejects.toThrow('already in red');
  expect(await belongings(muster, 'red')).toEqual(before);
  expect(await muster.call('agent.find', { address: 'red/scout' })).toEqual({ team: 'red', agent });
  expect((await say(muster, 'red', 'Still here?')).result).toBe('Re: Still here?');
  expect(await move('blue', 'once')).toEqual(await move('blue', 'once'));
});

it('is in exactly one team after each kill in the middle of moves', async () => {
  const random = seeded(20270102);
  const outside = await startOutside(behave);
  const env = { MUSTER_DATA: scratchFolder() };
  let node = await startNode(outside, env);
  const before = await settle(node);
  let team = 'red';
  for (let kill = 0; kill < 6; kill++) {
    let moves = 0;
    const moving = (async () => {
      for (; ; moves++)
        ({ team } = await node.call('agent.move', { team, agent, to: team === 'red' ? 'blue' : 'red' }));
    })().catch((error) => error);
    await eventually(() => moves > 0);
    await delay(random() * 30);
    await node.stop('SIGKILL');
    expect((await moving).code).toBe('unavailable');
    node = await startNode(outside, env);
    await eventually(async () => (await homes(node)).every(([, status]) => status !== 'moving'));
    const found = await homes(node);
    expect(found).toEqual([[expect.any(String), 'idle']]);
    [[team]] = found;
    expect(await node.call('agent.find', { address: agent })).toEqual({ team, agent });
    expect(await belongings(node, team)).toEqual(before);
  }
}, 180_000);

describeWith(['initdb', 'nats-server'], 'on two nodes', () => {
  it('moves, and both nodes list it in its new team', async () => {
    const [postgres, nats, outside] = await Promise.all([startPostgres(), startNats(), startOutside(behave)]);
    const env = { MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url };
    const nodes = await Promise.all(['n1', 'n2'].map((name) => startNode(outside, { ...env, MUSTER_NODE: name })));
    const before = await settle(nodes[0]);
    await nodes[1].call('agent.move', { team: 'red', agent, to: 'blue' });
    expect(await belongings(nodes[0], 'blue')).toEqual(before);
    await say(nodes[0], 'blue', 'nul \0, @user', { session: 'aside' });
    await say(nodes[0], 'blue', 'Hello');
    for (const node of nodes) {
      const listed = async () => (await node.call('contact.list', {})).items.filter(({ name }) => name === agent);
      await eventually(async () => (await listed())[0].last.text === 'Re: Hello');
      expect(await listed()).toMatchObject([{ team: 'blue', unread: 1, needs_you: true }]);
      expect((await node.call('session.list', { team: 'blue', agent })).items).toMatchObject([
        { name: 'aside', unread: 1 },
      ]);
    }
  }, 180_000);
});
