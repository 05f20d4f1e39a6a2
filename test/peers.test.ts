import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { AgentCard, Message, Task, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
} from '@a2a-js/sdk/server';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import { cli } from './harness/cli.js';
import { call } from './harness/mock-model.js';
import { startNode, startOutside } from './harness/nodes.js';
import { scratchFolder } from './harness/cleanup.js';
import { expose, listen } from './harness/peers.js';
import { freePort } from './harness/programs.js';
import { driverFor, serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

/** ann passes a person's words to the peer, and repeats what comes back. */
const ann = ({ wake, step }) =>
  wake.from !== 'user'
    ? `${wake.reason}: ${wake.text}`
    : step === 0
      ? [call('message_agent', { to: 'peer:lab', text: wake.text })]
      : '';

async function connect(home, lab) {
  await home.team('desk', ['ann'], { limits: { cooldown: 0 } });
  await lab.team('lab', ['scout']);
  const exposed = await expose(lab, { team: 'lab', agent: 'scout' });
  expect(await home.call('peer.add', { name: 'lab', url: exposed.url, key: exposed.key })).toMatchObject({
    agent: 'scout',
  });
  return exposed;
}

/** An agent made of the SDK's own server. It runs every message that it is sent, and counts them in `heard`. */
async function sdkAgent(execute, { legacy = false, card: changes = {} } = {}) {
  const [heard, asked] = [[], []];
  const server = createServer(async (request, response) => {
    response.setHeader('content-type', 'application/json');
    if (request.method === 'GET') return response.end(JSON.stringify(card));
    const body = JSON.parse(await bodyOf(request));
    asked.push({ method: body.method, headers: request.headers });
    response.end(
      JSON.stringify(await transport.handle(body, new ServerCallContext({ requestedVersion: legacy ? '0.3' : '1.0' }))),
    );
  });
  const url = await listen(server);
  const about = {
    name: 'sdk',
    description: 'd',
    version: '1',
    capabilities: {},
    skills: [],
    defaultInputModes: [],
    defaultOutputModes: [],
  };
  const where = legacy
    ? { url, protocolVersion: '0.3.0', preferredTransport: 'JSONRPC' }
    : { supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }] };
  const card = { ...about, ...where, ...changes };
  const executor = {
    async execute({ taskId, contextId, userMessage }, bus) {
      heard.push(userMessage);
      const said = (text) => ({ messageId: `re ${taskId}`, role: 'ROLE_AGENT', contextId, parts: [{ text }] });
      await execute({
        reply: (text) => bus.publish(AgentEvent.message(Message.fromJSON(said(text)))),
        begin: () =>
          bus.publish(
            AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_WORKING' } })),
          ),
        end: (state, text) =>
          bus.publish(
            AgentEvent.statusUpdate(
              TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status: { state, message: said(text) } }),
            ),
          ),
      });
      bus.finished();
    },
  };
  const handler = new DefaultRequestHandler(AgentCard.fromJSON(card), new InMemoryTaskStore(), executor);
  const transport = new (legacy ? LegacyJsonRpcTransportHandler : JsonRpcTransportHandler)(handler);
  return { url, heard, asked };
}

it('gives one run and one answer when each of two servers is killed in the middle of it', async () => {
  const free = latch();
  const outside = await startOutside((situation) =>
    situation.agent === 'ann' ? ann(situation) : free.opened.then(() => 'found it'),
  );
  const [homeEnv, labEnv] = [
    { MUSTER_DATA: scratchFolder() },
    { MUSTER_DATA: scratchFolder(), MUSTER_PORT: String(await freePort()) },
  ];
  let [home, lab] = await Promise.all([startNode(outside, homeEnv), startNode(outside, labEnv)]);
  await connect(home, lab);
  const { chain } = await home.call('message.post', { team: 'desk', text: 'find it' });
  await eventually(async () => (await lab.events('lab', 'call.started')).length > 0);

  await Promise.all([lab.stop(), home.stop()]);
  home = await startNode(outside, homeEnv);
  lab = await startNode(outside, labEnv);
  free.open();
  expect(await home.call('chain.get', { team: 'desk', chain, wait: 60 })).toMatchObject({
    result: 'delivery_answer: found it',
  });
  expect(await lab.events('lab', 'turn.started')).toMatchObject([{ data: { depth: 2 } }]);
  expect(await home.events('desk', 'wake.queued')).toHaveLength(1);
});

it('seats a peer in a room', async () => {
  const lab = await serve({ behave: ({ wake }) => (wake.text.includes('I say tea') ? 'I say coffee' : 'pass') });
  const home = await serve({ behave: ({ wake }) => (wake.text.includes('drink') ? 'I say tea' : 'pass') });
  await connect(home, lab);
  await home.call('room.create', { team: 'desk', name: 'kitchen', members: ['ann', 'peer:lab'] });
  const { chain } = await home.call('room.post', { team: 'desk', room: 'kitchen', text: 'What shall we drink?' });
  expect(await home.call('chain.get', { team: 'desk', chain, wait: 60 })).toMatchObject({ status: 'settled' });
  const { items } = await home.call('room.messages', { team: 'desk', room: 'kitchen' });
  expect(items.filter(({ notice }) => !notice).map(({ author, text }) => `${author}: ${text}`)).toEqual([
    'user: What shall we drink?',
    'ann: I say tea',
    'peer:lab: I say coffee',
  ]);
});

it('stops the run at the peer when its chain is stopped', async () => {
  const [home, lab] = [await serve({ behave: ann }), await serve()];
  await connect(home, lab);
  await lab.call('team.pause', { team: 'lab' });
  const { chain } = await home.call('message.post', { team: 'desk', text: 'find it' });
  await eventually(async () => (await lab.events('lab', 'peer_task.began')).length > 0);
  await home.call('chain.stop', { team: 'desk', chain });
  expect(await eventually(async () => (await lab.events('lab', 'chain.ended'))[0])).toMatchObject({
    data: { status: 'stopped' },
  });
});

it('tells the sender of a wrong key and of a dead peer, keeps the message, and stores no key', async () => {
  const home = await serve({ behave: ann, env: { MUSTER_PEER_PATIENCE: '0.2' } });
  const lab = await serve({ behave: () => 'found it' });
  const { url, key } = await connect(home, lab);
  expect((await home.call('peer.add', { name: 'lab', url, key: 'wrong' })).problem).toMatch('did not accept the key');
  expect((await home.run('desk', 'one')).result).toMatch(/^delivery_failed: The peer lab did not accept the key/);
  await home.call('peer.add', { name: 'LAB', url: url.slice(0, -1), key });
  expect((await home.run('desk', 'two')).result).toBe('delivery_answer: found it');
  await lab.server.close();
  expect((await home.run('desk', 'three')).result).toMatch(
    /^delivery_failed: The peer LAB cannot be reached at http.*ECONNREFUSED/,
  );
  await expect(home.call('peer.run', { name: 'lab', text: 'x' })).rejects.toMatchObject({ code: 'unavailable' });
  expect(
    (await home.call('delivery.list', { team: 'desk' })).items.map(({ text, status }) => `${text} ${status}`),
  ).toEqual(['three failed', 'two answered', 'one failed']);

  await home.server.close();
  for (const { data } of [home.server.config, lab.server.config]) {
    const files = readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isFile());
    const stored = Buffer.concat(files.map(({ name }) => readFileSync(join(data, name))));
    expect([stored.includes('found it'), stored.includes(key)]).toEqual([true, false]);
  }
});

it("joins its run at the SDK's server after a restart, where a second message would run twice", async () => {
  const free = latch();
  const agent = await sdkAgent(async ({ begin, end }) => {
    begin();
    await free.opened;
    end('TASK_STATE_COMPLETED', 'from afar');
  });
  const before = await serve({ behave: ann });
  await before.team('desk', ['ann']);
  await before.call('peer.add', { name: 'lab', url: agent.url, key: 'open-sesame' });
  const { chain } = await before.call('message.post', { team: 'desk', text: 'find it' });
  await eventually(() => agent.asked.some(({ method }) => method === 'GetTask'));
  const after = await before.restart();
  free.open();
  expect((await after.call('chain.get', { team: 'desk', chain, wait: 60 })).result).toBe('delivery_answer: from afar');
  expect(agent.heard).toMatchObject([{ metadata: { 'muster.depth': 2 } }]);
  expect(agent.asked[0].headers.authorization).toBe('Bearer open-sesame');
});

it('takes a direct reply, a question and a failure, from A2A 1.0 and 0.3, with the key where the card wants it', async () => {
  const { call } = await serve();
  const outcome = async (execute, options) => {
    const { url, asked } = await sdkAgent(execute, options);
    await call('peer.add', { name: 'p', url, key: 'open-sesame' });
    const started = await call('peer.run', { name: 'p', text: 'hi' });
    const { status, text } = started.run
      ? await call('peer.status', { name: 'p', run: started.run, wait: 60 })
      : started;
    return [status, text, asked[0].headers['x-key']];
  };
  const ending =
    (state, text) =>
    ({ begin, end }) => [begin(), end(state, text)];
  const card = { securitySchemes: { key: { apiKeySecurityScheme: { location: 'header', name: 'X-Key' } } } };
  expect(await outcome(({ reply }) => reply('at once'), { card })).toEqual(['answered', 'at once', 'open-sesame']);
  expect(await outcome(ending('TASK_STATE_INPUT_REQUIRED', 'which?'))).toEqual(['input_required', 'which?', undefined]);
  expect(await outcome(ending('TASK_STATE_FAILED', 'open-sesame is stale'))).toEqual([
    'failed',
    '[key] is stale',
    undefined,
  ]);
  expect(await outcome(ending('TASK_STATE_COMPLETED', 'old'), { legacy: true })).toEqual([
    'answered',
    'old',
    undefined,
  ]);
});

it("guards another account's addresses, and sends a key nowhere but to the peer's own", async () => {
  const agent = await sdkAgent(({ reply }) => reply('hi'));
  const main = await serve();
  const other = driverFor({ url: main.url, ...(await main.call('account.create', { name: 'other' })) });
  await expect(other.call('peer.add', { name: 'p', url: agent.url })).rejects.toThrow('not a public address');
  await other.call('peer.add', { name: 'p', url: agent.url.replace('127.0.0.1', 'localhost') });
  await expect(other.call('peer.run', { name: 'p', text: 'x' })).rejects.toThrow('not a public address');
  await expect(main.call('peer.run', { name: 'p', text: 'x' })).rejects.toThrow('No peer "p". Peers: none.');

  const card = { supportedInterfaces: [{ url: agent.url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }] };
  await main.call('peer.add', { name: 'p', url: (await sdkAgent(() => undefined, { card })).url, key: 'open-sesame' });
  await expect(main.call('peer.run', { name: 'p', text: 'x' })).rejects.toThrow('points to another address');
  expect(agent.asked).toEqual([]);
  expect((await main.call('peer.add', { name: 'p', url: `${main.url}/nothing` })).problem).toMatch(
    'no usable A2A agent card',
  );
});

it('exposes, adds, asks, stops and removes from the command line', async () => {
  const [home, lab] = [await serve(), await serve({ behave: ({ wake }) => `re ${wake.text}` })];
  await lab.team('lab', ['scout']);
  const [atHome, atLab] = [home, lab].map(({ url, token }) => cli({ MUSTER_URL: url, MUSTER_TOKEN: token }));
  const { id, url, key } = await atLab.json('peer', 'expose', 'scout', '--to', 'hq');
  expect((await atHome.run('peer', 'add', 'lab', '--url', url, '--key', key)).stdout).toMatch('card says "scout"');
  expect(await atHome.start(['peer', 'dm', 'lab'], { input: 'hello\n' }).ended).toMatchObject({
    code: 0,
    stdout: 're hello\n',
  });
  await lab.call('team.pause', { team: 'lab' });
  const run = (await atHome.run('peer', 'run', 'lab', 'long job')).stdout.trim();
  expect(await atHome.json('peer', 'status', 'lab', run)).toMatchObject({ status: 'running' });
  expect((await atHome.run('peer', 'stop', 'lab', run)).stdout).toMatch(/status +stopped/);
  expect((await atLab.run('peer', 'unexpose', id)).stdout).toBe('scout is no longer exposed to hq.\n');
  expect(await atHome.run('peer', 'dm', 'lab', 'x')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('did not accept the key'),
  });
  await atHome.run('peer', 'remove', 'lab');
  expect((await home.call('peer.list', {})).items).toEqual([]);
});
