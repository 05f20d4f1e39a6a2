import { join } from 'node:path';
import { cli, ROOT } from './harness/cli.js';
import { exportLines, newsroomAtWork } from './harness/history.js';
import { call } from './harness/mock-model.js';
import { serve } from './harness/server.js';

const shellFor = ({ url, token }) => cli({ MUSTER_URL: url, MUSTER_TOKEN: token });

it('prints the same from a server and from its export, with nothing that a terminal would act on', async () => {
  const { muster, team, gate, mention } = await newsroomAtWork();
  const [live, offline] = [shellFor(muster), cli()];
  const file = offline.write('newsroom.jsonl', (await live.run('audit', 'export', team)).stdout);
  const { seq: stopped } = await mention('no_edge');
  const { seq: answer } = (await muster.events(team, 'model.answered'))[2];
  const commands = [
    [['log'], 0, /09:00:10 {2}editor {6}will wake researcher in 50 s: cooldown/],
    [['show', '--at', `${gate.seq}`], 0, `waiting for approval ${gate.seq}`],
    [['diff', `${gate.seq}`], 0, 'version 1 → 2'],
    [['why', `${stopped}`], 0, /goes back to user:owner[^]*Stopped by edges/],
    [['prompt', `${answer}`], 0, /→ team_state_write[^]*✓ This request has the digest/],
    [['replay', '--set', 'limits.depth=2', '--set', 'limits.steps=9'], 1, /\+ .* did not wake writer: too deep/],
  ];
  for (const [[name, ...rest], code, shows] of commands) {
    const [served, read] = await Promise.all([
      live.run('audit', name, team, ...rest),
      offline.run('audit', name, '--file', file, ...rest),
    ]);
    expect(served).toEqual({ code, stdout: expect.stringMatching(shows), stderr: '' });
    expect(read).toEqual(served);
    expect(served.stdout).not.toMatch(/(?!\n)[\p{Cc}\u2028]/u);
  }
  expect((await live.json('audit', 'log', team)).length).toBe((await muster.events(team)).length);
  expect(await live.json('audit', 'log', team, '--type', 'ack')).toEqual([]);
  expect(await live.run('audit', 'log', team, '--agent', 'edtor')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching('never had a member "edtor". Members: editor, researcher, writer'),
  });
  expect(await live.json('audit', 'log', team, '--agent', 'Editor', '--type', 'ack')).toEqual([]);
  expect((await live.run('audit', 'log', team, '--all')).stdout.match(/──/g)).toHaveLength(4);
  expect(await live.run('audit', 'why', team)).toMatchObject({ code: 2, stderr: expect.stringMatching('Usage') });
});

it('verifies with exit 0 or 1, and pins the signer', async () => {
  const { muster, team } = await newsroomAtWork();
  const shell = shellFor(muster);
  const lines = await exportLines(muster, team);
  await shell.run('audit', 'export', team, '--out', 'whole.jsonl');
  const key = (await shell.run('audit', 'key')).stdout.trim();
  const verify = (file, ...rest) => shell.run('audit', 'verify', '--file', file, ...rest);

  expect(await verify('whole.jsonl', '--key', key)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Team +newsroom[^]*as expected/),
  });
  expect(await verify('whole.jsonl', '--key', 'another')).toMatchObject({ code: 1 });
  expect(await verify(shell.write('short.jsonl', lines.toSpliced(3, 1).join('\n')))).toMatchObject({
    code: 1,
    stdout: expect.stringMatching('Event 4 was dropped'),
  });
  expect(await verify('.')).toMatchObject({ code: 1, stderr: expect.stringMatching('not a file') });
  expect(await verify('absent.jsonl')).toMatchObject({ code: 1, stderr: expect.stringMatching('^error: Cannot read') });
});

it('follows a team live', async () => {
  const muster = await serve({ behave: () => 'Good morning.' });
  await muster.team('solo', ['bot']);
  const following = shellFor(muster).start(['audit', 'log', 'solo', '--follow']);
  await following.printing('added bot');
  await muster.run('solo', 'Hello');
  await following.printing('ended chain');
  following.child.kill('SIGINT');
  const { code, stdout } = await following.ended;
  expect([code, stdout.match(/Good morning/g).length]).toEqual([0, 1]);
});

describe('muster test', () => {
  const team = {
    name: 'shop',
    model: 'anthropic/any',
    agents: [{ name: 'clerk', tools: ['refund'], approve: ['refund'] }],
  };

  it('passes the example', async () => {
    expect(await cli().json('test', join(ROOT, 'examples/newsroom.test.yaml'))).toMatchObject({ passed: 3, failed: 0 });
  });

  it('fails on each kind of expectation, at its line, and lets days pass at once', async () => {
    const shell = cli();
    shell.write('shop.json', team);
    const file = shell.write(
      'shop.test.yaml',
      `team: shop.json
tests:
  - name: wrong
    script: &script [{ agent: clerk, steps: [{ calls: [{ tool: refund }] }], say: Done. }]
    tools: &tools [{ name: refund, result: 12 }]
    steps:
      - { post: Refund me, expect: { status: waiting } }
      - allow: refund
        expect:
          status: failed
          result: Nope.
          turns: 2
          state: { paid: true }
          result_contains: Sorry
          messages: [{ from: user }]
          events: [{ type: turn.ended }, { type: tool.returned }]
          no_events: [{ type: tool.returned, result: '12' }]
  - name: nothing to deny
    script: *script
    steps: [{ deny: refund, expect: { turns: 0 } }]
  - name: lapses
    script: *script
    tools: *tools
    steps:
      - post: Refund me
      - { wait: 6d, expect: { status: waiting } }
      - { wait: 1d, expect: { status: settled, events: [{ type: approval.decided, decision: deny }] } }
`,
    );
    const { code, stdout } = await shell.run('test', file);
    expect(code).toBe(1);
    expect([...stdout.matchAll(/shop\.test\.yaml:(\d+)/g)].map(([, line]) => Number(line))).toEqual([
      10, 11, 12, 13, 14, 15, 16, 17, 20,
    ]);
    expect(stdout).toMatch(/clerk +got back “12”[^]*No call of refund waits[^]*✓ lapses\n\n1 passed, 2 failed/);
  });

  it('refuses a test that cannot fail', async () => {
    const shell = cli();
    shell.write('shop.json', team);
    const steps = [{ post: 'Hi', expect: { no_events: [{ type: 'turn.strated' }] } }];
    const tests = [
      { name: 'empty', script: [], steps: [{ post: 'Hi' }] },
      { name: 'misspelt', script: [], steps },
    ];
    const { code, stderr } = await shell.run('test', shell.write('bad.json', { team: 'shop.json', tests }));
    expect([code, stderr]).toEqual([2, expect.stringMatching(/expects nothing[^]*must have the type of an event/)]);
  });

  it('plays the answers and tool results of an export', async () => {
    const muster = await serve({
      tools: [{ name: 'refund', description: 'Pays back.', parameters: { type: 'object' }, run: () => 'Paid 12.' }],
      behave: ({ step }) => (step === 0 ? [call('refund', { order: 7 })] : 'You have your money.'),
    });
    await muster.team('shop', [{ name: 'clerk', tools: ['refund'] }]);
    await muster.run('shop', 'Refund me');
    const shell = cli();
    shell.write('shop.json', team);
    const recording = shell.write('shop.jsonl', (await exportLines(muster, 'shop')).join('\n'));
    const steps = [
      { post: 'Refund me', expect: { events: [{ type: 'approval.requested', arguments: { order: 7 } }] } },
      {
        allow: 'refund',
        expect: { result: 'You have your money.', events: [{ type: 'tool.returned', result: 'Paid 12.' }] },
      },
      { post: 'Again', expect: { status: 'failed', messages: [{ contains: 'no further answer of clerk' }] } },
    ];
    const file = shell.write('t.json', { team: 'shop.json', tests: [{ name: 'now gated', recording, steps }] });
    expect(await shell.json('test', file)).toMatchObject({ passed: 1 });
  });
});
