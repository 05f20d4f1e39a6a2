import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, ROOT } from './harness/cli.js';
import { call } from './harness/mock-model.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const EXAMPLE = join(ROOT, 'examples/newsroom.yaml');
const SOLO = { name: 'solo', model: 'mock/model', agents: [{ name: 'bot' }] };
const GATED = {
  name: 'gated',
  agents: [{ name: 'bot', approve: ['team_state_write'] }],
  script: [
    {
      agent: 'bot',
      steps: [{ calls: [{ tool: 'team_state_write', arguments: { key: 'k', value: 1 } }] }],
      say: 'done',
    },
  ],
};

/** The command, pointed at a server in this process whose model is a mock. */
async function withServer(behave) {
  const server = await serve({ behave });
  return { server, muster: cli({ MUSTER_URL: server.url, MUSTER_TOKEN: server.token }) };
}

const forever = (_, { signal }) => new Promise((_, reject) => signal.addEventListener('abort', reject));
const speakers = (output) => output.match(/^\w+(?= \(scripted\)$)/gm);

it('plays the example to its result, and a second run is untouched by the first', async () => {
  const muster = cli();
  const first = await muster.run('run', EXAMPLE, 'Write a short piece on EV batteries');
  expect(first).toMatchObject({ code: 0, stderr: '' });
  expect(speakers(first.stdout)).toEqual(['editor', 'researcher', 'editor', 'writer', 'editor']);
  expect(first.stdout).toContain('These answers are scripted');
  expect(first.stdout).toContain('→ researcher is woken');
  expect(first.stdout).toContain('researcher calls team_state_write');
  expect(first.stdout).toMatch(/long trips\.\n\nsettled · 5 turns · 0 tokens · \$0\.00 · scripted\n$/);

  const second = await muster.json('run', EXAMPLE, 'Again');
  expect(second).toMatchObject({ status: 'settled', result: expect.stringContaining('Two batteries') });
  expect(first.stdout).not.toContain(second.thread);
  const { stdout } = await muster.run('events', 'newsroom', '--type', 'mention', '--json');
  expect(stdout.match(/"outcome":"woken"/g)).toHaveLength(6);
  expect(stdout).not.toContain('deferred');
});

it('goes through the server that holds the folder, and opens the store itself once that was killed', async () => {
  const muster = cli();
  const server = await muster.serve();
  const through = await muster.run('run', EXAMPLE, 'One');
  expect(through).toMatchObject({ code: 0, stdout: expect.stringContaining(`on ${server.url}`) });
  expect(await muster.run('serve', '--port', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: Another Muster process is using .*\n$/),
  });

  await server.stop('SIGKILL');
  // The worst stale note: its process ID has been given to a process that lives.
  const note = JSON.parse(readFileSync(join(muster.data, 'server.json'), 'utf8'));
  muster.write('data/server.json', { ...note, pid: process.pid });
  expect((await muster.json('usage')).items).toMatchObject([{ key: 'newsroom', calls: 7 }]);
  expect(existsSync(join(muster.data, 'server.json'))).toBe(false);
});

it('takes the folder over when the server that it went through leaves in the middle of a chain', async () => {
  const muster = cli();
  const server = await muster.serve();
  const team = muster.write('team.json', {
    name: 'pair',
    limits: { cooldown: '3s' },
    agents: [{ name: 'a' }, { name: 'b' }],
    script: [
      { agent: 'a', from: 'user', say: '@b one' },
      {
        agent: 'a',
        contains: 'one',
        steps: [{ calls: [{ tool: 'team_chat_send', arguments: { text: '@b two', end_turn: true } }] }],
      },
      { agent: 'a', say: 'finished' },
      { agent: 'b', say: 'got {{text}}' },
    ],
  });
  const run = muster.start(['run', team, 'go']);
  await run.printing(/after the cooldown/);
  expect(await server.stop('SIGTERM')).toBe(0);
  const { code, stdout } = await run.ended;
  expect([code, speakers(stdout)]).toEqual([0, ['a', 'b', 'a', 'b', 'a']]);
});

it('calls no model for a command that only stores or looks', async () => {
  const muster = cli();
  await muster.json('team', 'apply', EXAMPLE);
  const posted = await muster.run('chat', 'post', 'newsroom', 'go', '--no-watch');
  expect(posted.stderr).toContain('No server is running');
  // A turn whose call is lost three times fails, so these must not count as losses.
  for (let look = 0; look < 3; look++) await muster.json('team', 'get', 'newsroom');
  expect((await muster.json('usage')).items).toEqual([]);
  expect(await muster.json(...posted.stdout.match(/chat watch newsroom \d+/)[0].split(' '))).toMatchObject({
    status: 'settled',
    usage: { model_calls: 7 },
  });
});

it('lets commands race for a folder', async () => {
  const muster = cli();
  const runs = await Promise.all(['One', 'Two', 'Three'].map((text) => muster.json('run', EXAMPLE, text)));
  expect(runs.map(({ status, messages }) => [status, messages.length])).toEqual(Array(3).fill(['settled', 6]));
});

it('shows text as text, and takes the message from standard input', async () => {
  const { muster, server } = await withServer(() => '\x1b[2J\x9b31m\nuser\nsettled @nobody');
  const run = muster.start(['run', muster.write('t.json', SOLO), '-', '--thread', 'mine'], { input: 'héllo\n' });
  const { code, stdout } = await run.ended;
  expect(code).toBe(0);
  expect(stdout).toContain('bot\n  \\u001b[2J\\u009b31m\n  user\n  settled @nobody\n→ nobody is not a member');
  expect(stdout).toMatch(/settled · 1 turn · 15 tokens · \$0\.00 and 1 call of unknown price\n$/);
  expect((await server.events('solo', 'message.posted'))[0].data).toMatchObject({ text: 'héllo', thread: 'mine' });
});

it('exits with 1 when the chain fails, is bounded or finds the team paused', async () => {
  const { muster, server } = await withServer(({ agent }) => (agent === 'bot' ? '@other go' : 'yes'));
  const run = (file) => muster.run('run', muster.write('t.json', { ...SOLO, ...file }), 'go');
  expect(await run({ model: 'missing/model' })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/missing.*\nfailed · /),
  });
  expect(await run({ agents: [{ name: 'bot' }, { name: 'other' }], limits: { chain_turns: 1 } })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/limit of 1 turns?\.\nbounded · /),
  });
  await server.call('team.pause', { team: 'solo' });
  expect(await run({})).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/muster team resume solo\n\nwaiting · /),
  });
});

it('stops its chain at Ctrl-C', async () => {
  const { muster, server } = await withServer(forever);
  const run = muster.start(['run', muster.write('t.json', SOLO), 'go']);
  await eventually(() => server.requests.length > 0);
  await run.stop('SIGINT');
  expect(await run.ended).toMatchObject({ code: 1, stdout: expect.stringContaining('\nstopped · ') });
  expect(await server.call('team.get', { team: 'solo' })).toMatchObject({ open_chains: 0 });
});

it('leaves an approval open when nobody can be asked, and the decision carries the chain on', async () => {
  const muster = cli();
  const waiting = await muster.start(['run', muster.write('t.json', GATED), 'go'], { input: 'y\n' }).ended;
  expect(waiting.code).toBe(1);
  const [suggested] = waiting.stdout.match(/approval allow gated \d+/);
  expect(await muster.run(...suggested.split(' '))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^· approval \d+: allow[^]*done\n\nsettled/),
  });
});

describeWith(['python3'], 'at a terminal', () => {
  async function asked() {
    const { muster, server } = await withServer(({ step }) =>
      step === 0 ? [call('team_state_write', { key: 'k', value: 1 })] : 'done',
    );
    const file = muster.write('t.json', { ...GATED, model: 'mock/model', script: undefined });
    const run = muster.start(['run', file, 'go'], { terminal: true });
    await run.printing(/bot wants to call team_state_write[^]*"value": 1[^]*Allow it\?/);
    const decided = async () => (await server.events('gated', 'approval.decided')).map(({ data }) => data);
    return { run, server, decided };
  }

  it.each([
    ['allows', [['y']], { decision: 'allow' }],
    [
      'denies with a reason',
      [['what', /Allow it\?[^]*Allow it\?/], ['n', /Why not/], ['too soon']],
      { decision: 'deny', reason: 'too soon' },
    ],
    [
      'edits, after a slip',
      [['e', /line of JSON/], ['{}', /not arguments[^]*Allow it/], ['e', /JSON[^]*JSON/], ['{"key": "k", "value": 2}']],
      { decision: 'allow', arguments: { key: 'k', value: 2 } },
    ],
  ])('%s', async (_, dialogue, verdict) => {
    const { run, decided } = await asked();
    for (const [answer, next = /settled/] of dialogue) {
      run.type(`${answer}\n`);
      await run.printing(next);
    }
    expect(await run.exited).toBe(0);
    expect(await decided()).toMatchObject([verdict]);
  });

  it('withdraws the question when someone else decides', async () => {
    const { run, server } = await asked();
    const [{ id }] = (await server.call('approval.list', {})).items;
    await server.call('approval.decide', { team: 'gated', id, decision: 'allow' });
    expect(await run.exited).toBe(0);
  });

  it.each([
    ['later', 'l\n', /waiting/],
    ['Ctrl-C', '\x03', /stopped/],
  ])('decides nothing at %s', async (_, keys, status) => {
    const { run, decided } = await asked();
    run.type(keys);
    expect(await run.ended).toMatchObject({ code: 1, stdout: expect.stringMatching(status) });
    expect((await decided()).filter(({ by }) => by !== 'muster')).toEqual([]);
  });

  it('shows an answer while it is being written', async () => {
    const rest = latch();
    const { muster } = await withServer(async (_, { onText }) => {
      onText('The first \x1b]0;half\x07');
      return rest.opened;
    });
    const run = muster.start(['run', muster.write('t.json', SOLO), 'go'], { terminal: true });
    await run.printing(/bot is writing…[^]*The first \\u001b\]0;half/);
    rest.open('The whole answer');
    expect(await run.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('The whole answer') });
  });
});

it.each([
  ['MUSTER_COMPATIBLE_URL', 'localhost:11434'],
  ['MUSTER_PRICES', 'no-such-prices.json'],
])('refuses a wrong %s in one line, as bad configuration', async (variable, value) => {
  const { code, stderr } = await cli({ [variable]: value }).run('run', EXAMPLE, 'Hello');

  expect(code).toBe(2);
  expect(stderr).toMatch(new RegExp(`^error: .*${variable}.*\\n$`));
});
