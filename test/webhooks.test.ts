import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { VirtualClock } from '#lib/runtime';
import { auditStoreAt } from './harness/audit.js';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { cli } from './harness/cli.js';
import { storedText } from './harness/commits.js';
import { call } from './harness/mock-model.js';
import { startNats } from './harness/nats.js';
import { startNode, startOutside } from './harness/nodes.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const DAY = 86_400_000;
const PATH = '/services/a-secret-path';

/** A receiver on loopback. `answer` gives a status, or `[status, headers]`. */
async function receiver(answer = () => 204) {
  const got = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const message = { id: request.headers['webhook-id'], headers: request.headers, raw, ...JSON.parse(raw) };
    response.writeHead(...[await answer(message, got.push(message))].flat()).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}${PATH}`, port, got, has: (count) => eventually(() => got.length >= count) };
}

const echo = ({ wake }) => `Re: ${wake.text}`;
const messagesOf = async (muster, name = 'hook') => (await muster.call('webhook.messages', { name })).items;
const messageWhen = (muster, matches) => eventually(async () => (await messagesOf(muster)).find(matches));

it('sends results, routine results, gates and needs you, signed, to those who asked for them', async () => {
  const behave = ({ wake, step }) =>
    wake.text === 'gate' && step === 0 ? [call('team_state_write', { key: 'k', value: 1 })] : `Re: ${wake.text}`;
  const data = scratchFolder();
  const muster = await serve({ behave, data });
  const [all, slack] = [await receiver(), await receiver()];
  await muster.team('news', [{ name: 'bot', approve: ['team_state_write'] }]);
  await muster.team('other', ['bot']);
  const { secret } = await muster.call('webhook.add', { name: 'hook', url: all.url });
  await muster.call('webhook.add', {
    name: 'chat',
    url: slack.url,
    format: 'slack',
    team: 'NEWS',
    events: ['chain.ended'],
  });

  await muster.run('other', 'elsewhere');
  await all.has(1);
  const { id: chain } = await muster.run('news', '<!channel> & \0 🦊', { thread: 't', metadata: { ticket: 7 } });
  await all.has(2);
  const routine = { team: 'news', agent: 'bot' };
  await muster.call('routine.create', { ...routine, name: 'digest', schedule: 'every 2h', prompt: 'Sum up.' });
  await muster.call('routine.run', { ...routine, routine: 'digest' });
  await all.has(3);
  await muster.call('message.post', { team: 'news', text: 'gate' });
  await all.has(4);
  await muster.team('other', ['bot'], { budget: { daily_tokens: 1 } });
  await muster.call('message.post', { team: 'other', text: 'too dear' });
  await all.has(5);

  const [approval] = (await muster.call('approval.list', {})).items;
  const result = 'Re: <!channel> & \0 🦊';
  expect(all.got.map(({ raw, headers }) => new Webhook(secret).verify(raw, headers))).toMatchObject([
    { type: 'chain.ended', data: { team: 'other' } },
    {
      type: 'chain.ended',
      data: { team: 'news', chain, thread: 't', metadata: { ticket: 7 }, status: 'settled', result },
    },
    { type: 'routine.finished', data: { agent: 'bot', routine: 'digest', status: 'answered' } },
    { type: 'approval.requested', data: { approval: approval.id, tool: 'team_state_write', arguments: { key: 'k' } } },
    { type: 'attention.requested', data: { team: 'other', reason: 'budget' } },
  ]);
  expect(slack.got.map(({ raw }) => JSON.parse(raw))).toEqual([
    { text: `news finished (chain ${chain}).\nRe: &lt;!channel&gt; &amp; \0 🦊` },
  ]);

  const shown = JSON.stringify(await muster.call('webhook.list', {}));
  const stored = await storedText(muster);
  expect(stored).toContain('too dear');
  for (const hidden of [PATH, secret.slice(6)]) expect((shown + stored).includes(hidden)).toBe(false);
});

it("sends the result of a preset's routine when it is due, but not before a person has resumed it", async () => {
  const clock = new VirtualClock(Date.now());
  const muster = await serve({ behave: echo, clock });
  const hook = await receiver();
  const routines = [{ name: 'digest', agent: 'bot', schedule: 'every 2h', prompt: 'Sum up.' }];
  await muster.team('news', ['bot'], { routines });
  const { name } = await muster.call('preset.publish', { team: 'news' });
  await muster.call('team.delete', { team: 'news' });
  await muster.call('webhook.add', { name: 'hook', url: hook.url });
  const preset = { publisher: 'main', preset: name };
  const { team } = await muster.call('preset.install', {
    ...preset,
    accept: (await muster.call('preset.get', preset)).digest,
  });

  clock.advance(DAY);
  const digest = { team, agent: 'bot', routine: 'digest' };
  expect(await muster.call('routine.get', digest)).toMatchObject({ status: 'paused' });
  await muster.call('routine.resume', digest);
  expect(await muster.events(team, 'routine.fired')).toEqual([]);
  clock.advance(DAY / 12);
  await hook.has(1);
  expect(hook.got).toMatchObject([{ type: 'routine.finished', data: { ...digest, result: 'Re: Sum up.' } }]);
});

it('backs off under one ID, through a restart, gives up, and sends again when asked', async () => {
  const clock = new VirtualClock();
  let isDown = true;
  const hook = await receiver((_, count) => (count === 1 ? [429, { 'retry-after': '120' }] : isDown ? 500 : 200));
  let muster = await serve({ clock, behave: echo });
  await muster.team('news', ['bot']);
  await muster.call('webhook.add', { name: 'hook', url: hook.url });
  await muster.run('news', 'hello');
  const first = await messageWhen(muster, ({ error }) => error === 'It answered 429.');
  expect(Date.parse(first.next_attempt) - clock.now()).toBe(120_000);

  muster = await muster.restart();
  for (let attempts = 2; attempts <= 10; attempts++) {
    clock.advance(2 * DAY);
    muster.server.muster.parts.features.webhooks.wake('main');
    const isOver = (message) => message.status === 'failed' || Date.parse(message.next_attempt) > clock.now() + 45_000;
    await messageWhen(muster, (message) => message.attempts === attempts && isOver(message));
  }
  expect((await muster.call('webhook.list', {})).items).toMatchObject([{ pending: 0, failed: 1 }]);
  isDown = false;
  expect(await muster.call('webhook.retry', { name: 'hook' })).toEqual({ messages: 1 });
  await messageWhen(muster, ({ status }) => status === 'delivered');
  expect(hook.got.map(({ id, raw }) => id + raw)).toEqual(Array(11).fill(first.id + hook.got[0].raw));
});

it('sends no history: not from before it was added, nor after a rebuild, a fork or an erasure', async () => {
  const muster = await serve({ behave: echo });
  const hook = await receiver();
  const run = async (team, text) => {
    await muster.run(team, text);
    await eventually(() => hook.got.at(-1)?.data.result === `Re: ${text}`);
  };
  await muster.team('news', ['bot']);
  await muster.run('news', 'before');
  await muster.call('webhook.add', { name: 'hook', url: hook.url });
  await run('news', 'first');
  // As after seven days, when nothing but the cursor remembers what was sent.
  await messageWhen(muster, ({ status }) => status === 'delivered');
  await muster.server.muster.parts.store.sql`DELETE FROM webhook_messages`;
  await muster.call('audit.rebuild', {});
  await run('news', 'rebuilt');
  await muster.call('audit.fork', { team: 'copy', from: 'news' });
  await muster.call('team.resume', { team: 'copy' });
  await run('copy', 'forked');
  await muster.call('team.erase', { team: 'news' });
  await muster.team('news', ['bot']);
  await run('news', 'erased');
  expect(hook.got.map(({ data }) => `${data.team} ${data.result}`)).toEqual([
    'news Re: first',
    'news Re: rebuilt',
    'copy Re: forked',
    'news Re: erased',
  ]);
  expect(await messagesOf(muster)).toHaveLength(3);
});

it('finds what was logged by a process that sent nothing', async () => {
  const hook = await receiver();
  const passive = await serve({ passive: true });
  await passive.call('webhook.add', { name: 'hook', url: hook.url });
  await passive.team('news', ['bot']);
  const { chain } = await passive.call('message.post', { team: 'news', text: 'hello' });
  await passive.call('chain.stop', { team: 'news', chain });
  await passive.call('team.delete', { team: 'news' });
  expect(await messagesOf(passive)).toEqual([]);
  await passive.restart({ passive: false });
  await hook.has(1);
  expect(hook.got).toMatchObject([{ data: { team: 'news', status: 'stopped' } }]);
});

it("keeps another account's webhooks from this machine, and its news from this account's", async () => {
  const muster = await serve({ behave: echo });
  const [hook, moved] = [await receiver(), await receiver(() => [307, { location: hook.url }])];
  const acme = driverFor({ url: muster.url, token: (await muster.call('account.create', { name: 'acme' })).token });
  await expect(acme.call('webhook.add', { name: 'hook', url: hook.url })).rejects.toThrow('not a public address');
  await acme.call('webhook.add', { name: 'hook', url: `http://localhost:${hook.port}${PATH}` });
  await muster.call('webhook.add', { name: 'hook', url: moved.url });
  await acme.team('news', ['bot']);
  await acme.run('news', 'hello');
  expect((await messageWhen(acme, ({ error }) => error)).error).toContain('localhost is not a public address');
  expect(await muster.call('webhook.test', { name: 'hook' })).toEqual({
    delivered: false,
    error: 'It answered 307, and a redirect is not followed.',
  });
  expect([hook.got, await messagesOf(muster)]).toEqual([[], []]);

  const wrong = [{ url: 'file:///tmp/x' }, { url: hook.url.replace('//', '//a:b@') }, { events: [] }, { team: 'nwes' }];
  for (const mistake of [...wrong, { name: 'hook' }])
    await expect(muster.call('webhook.add', { name: 'new', url: hook.url, ...mistake })).rejects.not.toThrow(PATH);
  expect((await muster.call('webhook.list', {})).items).toHaveLength(1);
});

it('is run from the command line, where `run` sends its result before it exits', async () => {
  const muster = cli();
  const hook = await receiver(({ type }) => (type === 'webhook.test' ? 404 : 200));
  const secret = (await muster.start(['webhook', 'add', 'shop', '-'], { input: hook.url }).ended).stdout.trim();
  expect(await muster.run('webhook', 'test', 'shop')).toMatchObject({
    code: 1,
    stdout: 'Not delivered. It answered 404.\n',
  });
  const team = { name: 'news', model: 'scripted', agents: [{ name: 'bot' }], script: [{ agent: 'bot', say: 'Hi.' }] };
  await muster.run('run', muster.write('team.json', team), 'hello');
  expect(new Webhook(secret).verify(hook.got[1].raw, hook.got[1].headers).data.result).toBe('Hi.');
  expect((await muster.run('webhook', 'messages', 'shop')).stdout).toMatch(/news +\d+ chain\.ended +delivered/);
});

describeWith(['postgres', 'nats-server'], 'on two nodes', () => {
  it('sends each result once, and again under its ID if the node that was sending it is killed', async () => {
    const [postgres, nats, outside] = await Promise.all([startPostgres(), startNats(), startOutside(echo)]);
    const env = { MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url };
    const start = (name) => startNode(outside, { ...env, MUSTER_NODE: name });
    const nodes = await Promise.all(['a', 'b'].map(start));
    let hangs = false;
    const hook = await receiver(() => (hangs ? new Promise(() => undefined) : 200));
    await nodes[0].call('webhook.add', { name: 'hook', url: hook.url });
    const teams = Array.from({ length: 10 }, (_, n) => `team${n}`);
    await Promise.all(teams.map((team, n) => nodes[n % 2].team(team, ['bot']).then(() => nodes[0].run(team, team))));
    await eventually(
      async () => (await messagesOf(nodes[1])).filter(({ status }) => status === 'delivered').length === 10,
    );
    expect(hook.got.map(({ data }) => data.team).sort()).toEqual(teams);

    hangs = true;
    await nodes[0].run('team0', 'last words');
    await hook.has(11);
    await Promise.all(nodes.map(({ child }) => child.kill('SIGKILL') && once(child, 'exit')));
    hangs = false;
    // In place of the half minute after which the dead node's claim runs out.
    await postgres.query("UPDATE webhook_messages SET due = due - 30000 WHERE status = 'pending'");
    await start('c');
    atEnd(() => auditStoreAt({ url: postgres.url }));
    await hook.has(12);
    expect(hook.got[11]).toMatchObject({ id: hook.got[10].id, raw: hook.got[10].raw });
  });
});
