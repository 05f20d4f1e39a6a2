import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from './harness/cli.js';
import { chat, endpoint, toolDelta } from './harness/endpoint.js';
import { building, GUIDE, players, QUICK_PLAN, replan, repository, serveMissions } from './harness/missions.js';
import { describeWith } from './harness/programs.js';
import { latch } from './harness/waiting.js';

/** The players behind a provider's endpoint. Like a model, they know only what the request says. */
async function provider(script) {
  const play = players(script);
  let calls = 0;
  const { url } = await endpoint(async ({ body: { messages } }) => {
    const [agent, { role, content: text }] = [
      /You are (\S+), in the team/.exec(messages[0].content)[1],
      messages.at(-1),
    ];
    const wakes = [...text.matchAll(/(\S+) understood your message (\d+)/g)].map(([, from, id]) => ({
      reason: 'ack',
      from,
      message: Number(id),
    }));
    await script.before?.(text);
    const answer = play({ agent, step: role === 'user' ? 0 : 1, wakes }, text);
    if (typeof answer === 'string') return chat(answer);
    return chat(
      answer.flat().map(({ name, args }, at) => toolDelta(at, `call_${++calls}`, name, JSON.stringify(args))),
      'tool_calls',
    );
  });
  return { MUSTER_COMPATIBLE_URL: `${url}/v1`, MUSTER_MODEL: 'compatible/any' };
}

describeWith(['git', 'bwrap'], 'muster mission start --repo', () => {
  it('needs no server, gives a line for each round, and exits with 0', async () => {
    const repo = repository({ 'README.md': 'A shop.\n' });
    const muster = cli(await provider({ triage: { kind: 'code' }, plan: QUICK_PLAN, steps: { task: building } }));
    const bad = await muster.run('mission', 'start', 'Add users', '--repo', '.');
    expect([bad.code, bad.stderr]).toEqual([2, expect.stringContaining('not the working tree of a git repository')]);

    const { code, stdout } = await muster.run(
      'mission',
      'start',
      'Add users',
      '--repo',
      repo.path,
      '--yes',
      '--out',
      'out',
    );
    expect(stdout).toMatch(/Round \d: 2 of 2 done. Latest verdict: OK for/);
    const [, branch] = /Branch +(muster-add-users-\w+), in /.exec(stdout);
    expect(readFileSync(join(muster.folder, 'out/_workspace/final/result.diff'), 'utf8').trim()).toBe(
      repo.git('diff', 'main', branch),
    );
    expect(code).toBe(0);
  });
});

it('leaves a mission at its plan when nobody is there, and goes on with it, revises it and stops it later', async () => {
  const [reached, never] = [latch(), latch()];
  const before = (text) => (text.includes('Slowly') ? (reached.open(), never.opened) : undefined);
  const revision = () => replan({ tasks: [{ name: 'details', redo: 'More.' }] });
  const muster = cli(await provider({ plan: GUIDE, before, steps: { revision } }));

  const waiting = await muster.run('mission', 'start', 'A guide', '--name', 'guide');
  const [, id] = /muster approval allow guide (\d+)/.exec(waiting.stdout);
  expect(waiting.code).toBe(1);
  expect((await muster.run('approval', 'allow', 'guide', id)).code).toBe(0);
  const revised = await muster.run('mission', 'revise', 'guide', 'Too short.', '--out', '.');
  expect([revised.code, revised.stdout]).toEqual([0, expect.stringContaining('done · document · full mode · run 2')]);

  const slow = muster.start(['mission', 'revise', 'guide', 'Slowly', '--out', '.']);
  await reached.opened;
  slow.child.kill('SIGINT');
  const stopped = await slow.ended;
  expect([stopped.code, stopped.stdout]).toEqual([1, expect.stringContaining('A person stopped the mission.')]);
  expect(readdirSync(muster.folder).filter((name) => name.startsWith('_workspace'))).toHaveLength(2);
  expect(existsSync(join(muster.folder, '_workspace/final/details.md'))).toBe(true);
});

describeWith(['python3'], 'at a terminal', () => {
  it('shows the plan and asks for it', async () => {
    const { url, token, call } = await serveMissions({ plan: GUIDE });
    const muster = cli({ MUSTER_URL: url, MUSTER_TOKEN: token });
    const running = muster.start(['mission', 'start', 'A guide', '--name', 'guide'], { terminal: true });
    await running.printing(/Writes the basics.*Allow it\?/s);
    running.type('y\n');
    expect((await running.ended).code).toBe(0);

    await call('playbook.set', { lessons: ['Plan less.', 'Check more.'] });
    const [status, playbook] = await Promise.all([
      muster.run('mission', 'status', 'guide'),
      muster.run('playbook', 'remove', '1'),
    ]);
    expect(status.stdout).toMatch(/details +verified +bob/);
    expect(playbook.stdout).toBe('Version 2\n  1. Check more.\n');
  });
});

it('steers a mission on a server: overrule, say, answer, stop and list', async () => {
  const mute = ({ agent }) => (agent === 'monitor' ? undefined : 'OK');
  const { url, token, call, outcome, requests } = await serveMissions({ plan: GUIDE, steps: { 'read-back': mute } });
  const muster = cli({ MUSTER_URL: url, MUSTER_TOKEN: token });
  const run = (...args) => muster.run('mission', ...args);
  await call('mission.start', { goal: 'A guide', name: 'job' });
  await outcome();
  expect((await run('overrule', 'job', '--mode', 'loose')).code).toBe(2);
  await run('say', 'job', 'Keep it short.');
  await run('overrule', 'job', '--kind', 'marketing');
  const { approval, kind } = await outcome();
  await call('approval.decide', { team: 'job', id: approval, decision: 'allow' });
  expect([kind, JSON.stringify(requests).includes('Keep it short.')]).toEqual(['marketing', true]);

  await outcome();
  const askedAgain = await run('answer', 'job', 'yes');
  expect([askedAgain.code, askedAgain.stdout]).toEqual([1, expect.stringContaining('muster mission answer job yes')]);
  expect((await run('stop', 'job')).code).toBe(0);
  const [watched, listed] = await Promise.all([run('watch', 'job'), run('list')]);
  expect([watched.code, listed.stdout]).toEqual([1, expect.stringMatching(/job +stopped +ended/)]);
});
