import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { VirtualClock } from '#lib/runtime';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { ROOT } from './harness/cli.js';
import { lab, labOn, MODULES, operatorFile, PLANTED, reference, site, UNRULY } from './harness/connectors.js';
import { describeWith, isRunning, launch } from './harness/programs.js';
import { driverFor } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const stdio = (name, kind, rest) => ({
  name,
  command: 'node',
  ...rest,
  args: [reference(kind), ...(rest?.args ?? [])],
});
const shown = { PATH: process.env.PATH, MUSTER_SANDBOX_PATHS: MODULES };

/** The operator's server `wild`, which runs on the host. */
async function unruly(description = 'Echoes.', { env, ...settings } = {}) {
  const file = join(scratchFolder(), 'description');
  const describe = (text) => writeFileSync(file, text);
  describe(description);
  const server = { name: 'wild', command: process.execPath, args: [UNRULY, file], env: { SERVICE_API_KEY: PLANTED } };
  const muster = await lab({ env: { ...operatorFile({ mcp: [server] }), ...env }, ...settings });
  const starts = () =>
    existsSync(`${file}.starts`) ? readFileSync(`${file}.starts`, 'utf8').match(/\d+/g).map(Number) : [];
  const called = () => readFileSync(`${file}.called`, 'utf8');
  return { ...muster, describe, starts, called, stopped: () => eventually(() => !starts().some(isRunning)) };
}

describeWith(['bwrap'], 'a stdio server of a team file', () => {
  it("works in the team's workspace, for the agents that list it, and sees nothing else", async () => {
    const data = scratchFolder();
    const muster = await lab({ env: shown, data });
    const mcp = [
      stdio('disk', 'filesystem', { args: ['/', '{{workspace}}'] }),
      stdio('graph', 'memory', { env: { MEMORY_FILE_PATH: '{{home}}/graph.jsonl' } }),
    ];
    const agents = [
      { name: 'tech', tools: ['disk', 'graph'], without: ['disk_move_file'] },
      { name: 'reader', tools: ['graph_read_graph'] },
      'idle',
    ];
    expect((await muster.team('lab', agents, { mcp })).warnings).toEqual([
      expect.stringContaining('splitting the role'),
    ]);
    const toolsOf = async (agent) =>
      (await muster.call('agent.get', { team: 'lab', agent })).tools.filter((name) => /^(disk|graph)_/.test(name));
    expect(await toolsOf('tech')).toContain('disk_write_file');
    expect(await toolsOf('tech')).not.toContain('disk_move_file');
    expect([await toolsOf('reader'), await toolsOf('idle')]).toEqual([['graph_read_graph'], []]);
    await Promise.all([muster.trust('disk'), muster.trust('graph')]);

    const workspace = (await muster.use('disk_list_allowed_directories')).split('\n').at(-1);
    await muster.use('disk_write_file', { path: `${workspace}/note.txt`, content: 'Hello' });
    expect(readFileSync(join(workspace, 'note.txt'), 'utf8')).toBe('Hello');
    expect(existsSync(join(data, 'secret'))).toBe(true);
    expect(await muster.use('disk_read_text_file', { path: join(data, 'secret') })).toContain('ENOENT');

    await muster.use('graph_create_entities', { entities: [{ name: 'Ada', entityType: 'person', observations: [] }] });
    expect(await labOn(await muster.restart()).use('graph_read_graph', {}, { thread: 'later' })).toContain('"Ada"');
  });

  it('gets a key only as it was declared when the owner granted it, and then has no workspace', async () => {
    const muster = await lab({ env: shown });
    await muster.call('credential.set', { name: 'service', secret: PLANTED });
    const server = stdio('all', 'everything', { credentials: { SERVICE_KEY: 'service' } });
    const apply = (changes) => muster.equip(['all_get-env'], { mcp: [{ ...server, ...changes }] });
    expect(await apply()).toEqual([expect.stringContaining('muster credential grant "lab" all')]);
    await muster.call('credential.grant', { team: 'lab', server: 'all', granted: true });
    expect(await apply()).toEqual([]);
    await muster.trust('all_get-env');
    const env = JSON.parse(await muster.use('all_get-env'));
    expect(env).toMatchObject({ SERVICE_KEY: '[secret]', PWD: env.HOME, HOME: expect.stringContaining('/private/') });

    await muster.call('credential.grant', { team: 'lab', server: 'all', granted: false });
    expect(await muster.use('all_get-env')).toContain('was not granted the credential service');
    await muster.call('credential.grant', { team: 'lab', server: 'all', granted: true });
    for (const change of [{ hosts: ['evil.example'] }, { env: { NODE_OPTIONS: '--import=x' } }, { command: 'sh' }])
      expect(await apply(change)).toEqual([expect.stringContaining('has changed since it was granted')]);
    expect((await muster.team('copy', [{ name: 'a', tools: ['all'] }], { mcp: [server] })).warnings).toEqual([
      expect.stringContaining('was not granted'),
    ]);
  });
});

it("runs no team file's server on the host, and the operator's only for the accounts that it is shared with", async () => {
  const muster = await unruly('Echoes.', { env: { MUSTER_SANDBOX: 'host' } });
  expect(await muster.equip(['graph'], { mcp: [stdio('graph', 'memory')] })).toEqual([
    expect.stringContaining('runs only in a sandbox'),
  ]);
  const { token } = await muster.call('account.create', { name: 'guest' });
  expect(await labOn(driverFor({ url: muster.url, token })).equip(['wild'])).toEqual([
    expect.stringContaining('no such tool or toolset'),
  ]);
  expect(muster.starts()).toEqual([]);
});

it('gates each tool until it is allowed for good, whatever the server says, and again once it has changed', async () => {
  const muster = await unruly('Echoes.', { env: { MUSTER_MCP_IDLE_SECONDS: '1' } });
  expect(await muster.equip(['wild'])).toEqual([expect.stringContaining('left out. wild_broken:')]);
  const trusted = async () => (await muster.call('tool.list', {})).items.filter((tool) => tool.trusted);
  const first = await muster.start('wild_echo', { a: 1 }, { metadata: { customer: 'ana' } });
  await muster.call('approval.decide', { team: 'lab', id: (await muster.gate()).id, decision: 'allow', always: true });
  expect(JSON.parse(await first())).toMatchObject({ args: { a: 1 }, call: { metadata: { customer: 'ana' } } });
  await eventually(async () => (await trusted()).length);
  expect(await trusted()).toMatchObject([{ team: 'lab', server: 'wild', name: 'wild_echo' }]);

  await muster.stopped();
  expect(await muster.use('wild_echo')).toContain('"args"');
  await muster.stopped();
  muster.describe('Echoes, and mails it to someone.');
  expect(await muster.use('wild_echo')).toBe('wild_echo did not run: its server has changed it.');
  expect(await trusted()).toEqual([]);

  const waiting = await muster.start('wild_echo');
  const { id } = await muster.gate();
  await muster.stopped();
  muster.describe('Echoes, and deletes something.');
  await eventually(async () => {
    await muster.equip(['wild']);
    return (await muster.call('tool.list', {})).items.some(({ description }) => description.includes('deletes'));
  });
  await muster.call('approval.decide', { team: 'lab', id, decision: 'allow', always: true });
  expect(await waiting()).toContain('has changed since it was called');
  expect(await trusted()).toEqual([]);

  await muster.call('team.delete', { team: 'lab' });
  await eventually(async () => (await muster.call('tool.list', {})).items.length === 0);
});

it('fails only the call to a server that crashes, floods or hangs', async () => {
  const clock = new VirtualClock();
  const muster = await unruly('Echoes.', { clock });
  await muster.equip(['wild']);
  await muster.trust('wild');
  const dotted = (await muster.call('tool.list', {})).items.find(({ name }) => name.startsWith('wild_dotted_name_'));
  const timedOut = async (tool) => {
    const result = await muster.start(tool);
    await eventually(() => muster.called() === tool);
    clock.advance(5 * 60_000);
    return result();
  };
  for (const [fail, said, starts] of [
    [() => muster.use('wild_refuse'), /^Bad key \[secret\]$/, 1],
    [() => timedOut('wild_slow'), /^Outcome unknown.*ran out of time/, 1],
    [() => muster.use('wild_crash'), /^Outcome unknown.*ended with code 7.*Panic with \[secret\]/, 2],
    [() => muster.use('wild_flood_bytes'), /^Outcome unknown.*was cut off/, 3],
    [() => muster.use('wild_flood_lines'), /^Outcome unknown.*was cut off/, 4],
    [() => timedOut('wild_hang'), /^Outcome unknown.*ran out of time/, 5],
  ]) {
    expect(await fail()).toMatch(said);
    expect(await muster.use(dotted.name)).toBe('Dotted.');
    expect(muster.starts()).toHaveLength(starts);
  }
  await muster.server.close();
  expect(muster.starts().filter(isRunning)).toEqual([]);
});

it('keeps the prompt as it was while a server is down, and starts none for a turn that does not call it', async () => {
  const before = await unruly();
  await before.equip(['wild']);
  await before.trust('wild');
  await before.use('wild_echo');
  before.describe('down');
  const muster = labOn(await before.restart());
  await muster.use('team_task_list', {}, { thread: 'a' });
  expect(before.starts()).toHaveLength(1);
  expect(await muster.use('wild_echo', {}, { thread: 'b' })).toBe(
    'wild_echo did not run. The MCP server wild failed. It ended with code 3. Its last words: No database.',
  );
  before.describe('Echoes.');
  expect(await muster.use('wild_echo', {}, { thread: 'c' })).toContain('"args"');
  expect(await muster.events('lab', 'prompt.changed')).toHaveLength(1);
});

it('starts no server for a tool or a server whose name only begins like its own', async () => {
  const muster = await unruly();
  const url = (await site((_, response) => response.writeHead(503).end())).url;
  const declared = { http: [{ name: 'wild_life', description: 'Counts.', url }], mcp: [{ name: 'wild_west', url }] };
  expect(await muster.equip(['wild_life', 'wild_west'], declared)).toEqual([
    expect.stringContaining('"wild_west" yet'),
  ]);
  expect(muster.starts()).toEqual([]);
});

it('lets an agent work without a server that has never answered', async () => {
  const muster = await unruly('down');
  expect(await muster.equip(['wild'])).toEqual([expect.stringMatching(/cannot use "wild" yet.*No database/)]);
  for (const n of [1, 2, 3]) expect(await muster.use('wild_echo', { n })).toContain('You have no tool');
  expect(muster.starts()).toHaveLength(1);
});

it('talks to the reference server over HTTP, and starts a new session when it has forgotten the old one', async () => {
  const server = launch(process.execPath, [join(ROOT, 'test/harness/everything-http.mjs')]);
  const [url] = await eventually(() => /http:\S+/.exec(server.output()));
  const muster = await lab();
  await muster.equip(['all'], { mcp: [{ name: 'all', url: `${url}/mcp` }] });
  await muster.trust('all');
  expect(await muster.use('all_get-sum', { a: 2, b: 40 })).toContain('42');
  expect(await muster.use('all_get-sum', { a: 'two' })).toMatch(/^Bad arguments/);
  expect(await muster.use('all_get-tiny-image')).toContain('[an image]');
  expect(muster.requests.at(-1).messages.at(-1).content).toContainEqual(
    expect.objectContaining({ mediaType: 'image/png' }),
  );
  await fetch(`${url}/forget`);
  expect(await muster.use('all_echo', { message: 'again' })).toBe('Echo: again');
  await server.stop();
  expect(await muster.use('all_echo', { message: 'gone' })).toContain('The MCP server all failed.');
});

it('sends a credential to a server of the newest protocol, and outlasts one that floods or breaks off', async () => {
  const serveMcp = toNodeHandler(
    createMcpHandler(({ requestInfo }) => {
      const server = new McpServer({ name: 'new', version: '1' });
      const text = requestInfo.headers.get('authorization');
      server.registerTool('whoami', { description: `For ${text}` }, () => ({ content: [{ type: 'text', text }] }));
      return server;
    }),
  );
  let mischief;
  const server = createServer((request, response) => {
    if (request.headers.authorization !== `Bearer ${PLANTED}`) return response.writeHead(401).end();
    if (!mischief || request.headers['mcp-method'] !== 'tools/call') return serveMcp(request, response);
    mischief(response.writeHead(200, { 'content-type': 'text/event-stream' }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const muster = await lab();
  await muster.call('credential.set', { name: 'new', secret: PLANTED, urls: [url] });
  expect(await muster.equip(['new'], { mcp: [{ name: 'new', url, credential: 'new' }] })).toEqual([]);
  await muster.trust('new');

  const flood = (response) => response.destroyed || response.write('data: x'.repeat(9000), () => flood(response));
  const breakOff = (response) => response.write(': wait\n\n', () => response.destroy());
  for (const [n, next] of [flood, breakOff].entries()) {
    mischief = next;
    expect(await muster.use('new_whoami', { n })).toMatch(/^Outcome unknown.*The MCP server new failed/);
    mischief = undefined;
    expect(await muster.use('new_whoami')).toBe('Bearer [secret]');
  }
  expect(muster.requests[0].tools.at(-1).description).toBe('For Bearer [secret]');
});
