import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { ROOT } from './harness/cli.js';
import { startNats } from './harness/nats.js';
import { startNode, startOutside } from './harness/nodes.js';
import { a2aClient, expose, listen } from './harness/peers.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith, launch, program } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const LEGAL = { team: 'desk', agent: 'legal' };
const tokenFor = async (muster, role, rest) => (await muster.call('token.create', { name: role, role, ...rest })).token;

async function mcp(url, token, { fetch, ...options } = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), {
      fetch,
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  atEnd(() => client.close());
  const raw = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  };
  return {
    client,
    raw,
    use: async (name, args) => JSON.parse(await raw(name, args)),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
  };
}

it.each([
  ['legacy', {}],
  ['modern', { versionNegotiation: { mode: 'auto' } }],
])('lets a %s client talk to a team and a bot', async (era, options) => {
  const muster = await serve({ behave: ({ wake }) => `re ${wake.text}` });
  await muster.team('desk', ['ann']);
  const { use, client } = await mcp(`${muster.url}/mcp`, await tokenFor(muster, 'service'), options);
  expect(client.getProtocolEra()).toBe(era);
  const resultOf = async ({ chain }) => (await use('chain_get', { team: 'desk', chain, wait: 50 })).result;
  expect(await resultOf(await use('message_post', { team: 'desk', text: 'hi' }))).toBe('re hi');
  const person = await mcp(`${muster.url}/mcp`, await tokenFor(muster, 'member'), options);
  expect(await resultOf(await person.use('bot_send', { team: 'desk', agent: 'ann', text: 'psst' }))).toBe('re psst');
  await expect(use('message_post', { team: 'dusk', text: 'hi' })).rejects.toThrow('not_found: No team "dusk"');
  await expect(use('message_post', { team: 'desk', txt: 'hi' })).rejects.toThrow(/^invalid: .*txt/);
});

it('offers each token what its role allows, and nobody a way to approve', async () => {
  const muster = await serve();
  const url = `${muster.url}/mcp`;
  const [viewer, owner] = [await mcp(url, await tokenFor(muster, 'viewer')), await mcp(url, muster.token)];
  expect((await viewer.client.listTools()).tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
  await expect(viewer.use('message_post', { team: 'desk', text: 'x' })).rejects.toThrow('No tool');
  expect(await owner.names()).toContain('message_post');
  await expect(owner.use('approval_decide', {})).rejects.toThrow('No tool');
  expect((await fetch(url, { method: 'POST' })).status).toBe(401);
  expect((await muster.http('POST', '/mcp?turn=1&lease=1', {})).status).toBe(403);
  expect((await muster.http('POST', '/mcp', {}, { origin: 'https://elsewhere.example' })).status).toBe(403);
});

it('seats a client as a remote member, under the rules of any member', async () => {
  const muster = await serve();
  await muster.team('desk', [
    { name: 'legal', remote: true, approve: ['task_create'] },
    { name: 'other', remote: true },
  ]);
  const token = await tokenFor(muster, 'agent', LEGAL);
  const seat = await mcp(`${muster.url}/mcp`, token);
  expect(await seat.names()).toEqual(['turn_take', 'turn_call', 'turn_result', 'turn_heartbeat', 'turn_end']);
  const ended = muster.run('desk', 'check this');
  const { turn, lease, wakes, agent } = (await seat.use('turn_take', { wait: 50, agent: 'other' })).turn;
  expect([agent, wakes[0].text]).toEqual(['legal', 'check this']);
  expect(
    await seat.use('turn_call', { turn, lease, tool: 'team_state_write', arguments: { key: 'k', value: 1 } }),
  ).toMatchObject({ status: 'ok' });

  const tools = await mcp(`${muster.url}/mcp?turn=${turn}&lease=${lease}`, token);
  await expect(tools.raw('team_state_write', {})).rejects.toThrow('key');
  const gated = tools.raw('task_create', { subject: 'sign' });
  const { id } = await eventually(async () => (await muster.call('approval.list', {})).items[0]);
  await muster.call('approval.decide', { team: 'desk', id, decision: 'allow' });
  await gated;
  expect((await muster.call('task.list', { team: 'desk' })).items).toMatchObject([{ subject: 'sign' }]);

  await seat.use('turn_end', { turn, lease, text: 'fine' });
  expect((await ended).result).toBe('fine');
  await expect(tools.raw('task_list')).rejects.toThrow('conflict');
});

describeWith(['postgres', 'nats-server'], 'in a cluster', () => {
  it('serves MCP and A2A from whichever node a request reaches', async () => {
    const [postgres, nats, outside] = await Promise.all([
      startPostgres(),
      startNats(),
      startOutside(({ wake }) => `re ${wake.text}`),
    ]);
    const env = { MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url };
    const nodes = [
      await startNode(outside, { ...env, MUSTER_NODE: 'a' }),
      await startNode(outside, { ...env, MUSTER_NODE: 'b' }),
    ];
    await eventually(() => nodes[0].team('desk', ['ann']));
    let requests = 0;
    const inTurn = (url, init) => fetch(nodes[requests++ % 2].url + new URL(url).pathname, init);
    const { use } = await mcp(`${nodes[0].url}/mcp`, nodes[0].token, { fetch: inTurn });
    const { chain } = await use('message_post', { team: 'desk', text: 'hi' });
    for (let asked = 0; asked < nodes.length; asked++)
      expect((await use('chain_get', { team: 'desk', chain, wait: 50 })).result).toBe('re hi');

    const { path, key } = await expose(nodes[0], { team: 'desk' });
    const clients = await Promise.all(nodes.map(({ url }) => a2aClient({ url: url + path, key })));
    const [one, two] = await Promise.all(clients.map((client) => client.say('same', { messageId: 'm' })));
    expect([one.id, two.artifacts[0].parts[0].content.value]).toEqual([two.id, 're same']);
    await nodes[0].call('peer.add', { name: 'self', url: nodes[1].url + path, key });
    const { run } = await nodes[1].call('peer.run', { name: 'self', text: 'round' });
    expect((await nodes[0].call('peer.status', { name: 'self', run, wait: 50 })).text).toBe('re round');
    expect(await nodes[1].events('desk', 'peer_task.began')).toHaveLength(2);
  });
});

// The others need prompts, resources, sessions or the suite's own fixture tools.
const SCENARIOS = ['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection'];

const IS_NEW_ENOUGH = parseInt(process.versions.node) >= 24;

describeWith(IS_NEW_ENOUGH ? [] : ['node24'], 'the MCP conformance suite', () => {
  it('passes the server scenarios that apply', async () => {
    const muster = await serve();
    const authorization = `Bearer ${await tokenFor(muster, 'service')}`;
    // The suite cannot send a token.
    const url = await listen(
      createServer((request, response) => {
        const options = { method: request.method, headers: { ...request.headers, authorization } };
        request.pipe(
          forward(`${muster.url}/mcp`, options, (answer) =>
            answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
          ).on('error', () => response.destroy()),
        );
      }),
    );
    const suite = join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
    for (const scenario of SCENARIOS) {
      const run = launch(
        IS_NEW_ENOUGH ? process.execPath : program('node24'),
        [suite, 'server', '--url', `${url}/mcp`, '--scenario', scenario],
        {
          cwd: scratchFolder(),
        },
      );
      expect([await run.exited, run.output()]).toEqual([0, expect.stringMatching(/Passed: ([1-9]\d*)\/\1, 0 failed/)]);
    }
  });
});
