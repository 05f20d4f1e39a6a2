import { call, GUIDE, replan, serveMissions, submit, verdict } from './harness/missions.js';
import { driverFor, serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

const STORY = {
  done: 'A story in three chapters.',
  rubric: ['It has one voice.'],
  facts: 'The ferryman is blind.',
  style: [{ name: 'short', rule: 'Keep sentences short.', hard: false }],
  contracts: [{ name: 'voice', text: 'Past tense, third person.' }],
  members: ['세계관', 'plotter', 'writer'].map((name) => ({ name, role: 'Writes.' })),
  tasks: [
    { name: 'world', subject: 'Make the world', owner: '세계관' },
    { name: 'plot', subject: 'Lay out the plot', owner: 'plotter', after: ['world'] },
    ...[1, 2, 3].map((n) => ({
      name: `chapter-${n}`,
      subject: `Chapter ${n}`,
      owner: 'writer',
      after: ['plot'],
      contracts: ['voice'],
    })),
  ],
};

const TEXTS = {
  'chapter-1': 'The river ran on and on and on past the town and the mill and the fields.',
  'chapter-2': 'The ferryman saw the far bank.',
};

/** The monitor reads the texts that it is shown. */
const storytelling = {
  triage: { kind: 'creative' },
  plan: STORY,
  steps: {
    task: (asked) =>
      submit(asked, { text: (asked.time === 1 && TEXTS[asked.task]) || `${asked.task}, draft ${asked.time}.` }),
    review(asked) {
      const line = asked.text.split('\n').find((one) => one.startsWith(`To check: {"task":"${asked.task}"`));
      if (line.includes('ferryman saw'))
        return verdict(asked, 'DRIFT', ['facts'], 'He is blind, and cannot see the bank.');
      return line.includes('on and on') ? verdict(asked, 'DRIFT', ['short'], 'A long sentence.') : undefined;
    },
    integrate: () =>
      call('mission_deliver', {
        summary: 'A story.',
        files: [{ name: 'story.md', tasks: ['chapter-1', 'chapter-2', 'chapter-3'] }],
      }),
    revision: () => replan({ tasks: [{ name: 'chapter-3', redo: 'End it happily.' }] }),
    debrief: () =>
      call('mission_debrief', {
        goal: 'A story.',
        happened: 'One drift.',
        why: 'Canon.',
        keep_or_change: 'Keep.',
        lessons: ['Put canon in the kickoff.'],
      }),
  },
};

it('writes a story, notes a broken soft rule, blocks on broken canon, and keeps a workspace', async () => {
  const muster = await serveMissions(storytelling);
  const mission = await muster.mission({ goal: 'A story about a ferry.' });

  expect(mission).toMatchObject({ status: 'done', kind: 'creative', mode: 'full', progress: { done: 5, total: 5 } });
  const of = (task) => mission.verdicts.filter((one) => one.task === task);
  expect(of('chapter-1')[0]).toMatchObject({ verdict: 'OK', notes: ['short'] });
  expect(of('chapter-2').slice(0, 2)).toMatchObject([{ verdict: 'DRIFT', broken: ['facts'] }, { verdict: 'OK' }]);
  expect(await muster.file(mission.result.files[0])).toBe(
    `${TEXTS['chapter-1']}\n\nchapter-2, draft 2.\n\nchapter-3, draft 1.\n`,
  );

  const wanted = [
    'SMM.md',
    'contracts/voice.md',
    'monitor/round_1_report.md',
    'monitor/scorecard.md',
    'debrief.md',
    '03_세계관_world.md',
  ];
  expect(await muster.files('_workspace')).toEqual(expect.arrayContaining(wanted.map((path) => `_workspace/${path}`)));
  expect(await muster.file('_workspace/monitor/scorecard.md')).toContain('| Drifts fixed | 1 of 1 |');
  const calls = mission.scorecard.members.reduce((sum, { model_calls }) => sum + model_calls, 0);
  expect(calls).toBe(muster.requests.length);
  expect((await muster.call('team.get', { team: 'job' })).members).toEqual([]);
  expect((await muster.call('state.get', { team: 'job', key: 'smm/facts' })).value).toBe(STORY.facts);
});

it('reruns a part, and archives the workspace for a new goal', async () => {
  const muster = await serveMissions(storytelling);
  await muster.mission({});
  muster.requests.length = 0;
  await muster.call('mission.revise', { team: 'job', feedback: 'Too sad.' });
  expect(await muster.outcome()).toMatchObject({ status: 'done', run: 2 });
  expect(new Set(muster.requests.map(({ agent }) => agent))).toEqual(new Set(['lead', 'writer', 'monitor']));
  const revised = await muster.file('_workspace/final/story.md');
  expect(revised).toMatch(/chapter-2, draft 2.\n\nchapter-3, draft 2.\n$/);

  expect(await muster.mission({ goal: 'The sequel.' })).toMatchObject({ status: 'done', run: 1, goal: 'The sequel.' });
  const archived = (await muster.files()).find((path) => /^_workspace_\d{8}T\d+Z$/.test(path));
  expect(await muster.file(`${archived}/final/story.md`)).toBe(revised);
  expect(await muster.file('_workspace/SMM.md')).toContain('The sequel.');
});

it('proposes lessons, which later leads read once a person has accepted them', async () => {
  const muster = await serveMissions({ ...storytelling, plan: GUIDE, steps: { debrief: storytelling.steps.debrief } });
  const reads = async (name) => {
    muster.requests.length = 0;
    await muster.mission({ name });
    return JSON.stringify(
      muster.requests.find(({ agent, wakes }) => agent === 'lead' && wakes[0].text.includes('Step: plan')).wakes,
    ).includes('Put canon');
  };
  expect([await reads('first'), await reads('second')]).toEqual([false, false]);
  const [first, second] = await eventually(async () => {
    const { proposals } = await muster.call('playbook.get', {});
    return proposals.length === 2 && proposals;
  });
  await muster.call('playbook.decide', { id: first.id, decision: 'accept' });
  await muster.call('playbook.decide', { id: second.id, decision: 'reject' });
  await expect(muster.call('playbook.decide', { id: second.id, decision: 'accept' })).rejects.toMatchObject({
    code: 'not_found',
  });
  expect(await reads('third')).toBe(true);

  await muster.call('playbook.set', { lessons: [] });
  expect((await muster.call('playbook.history', {})).items).toMatchObject([
    { version: 1, mission: 'first', lessons: ['Put canon in the kickoff.'] },
    { version: 2, lessons: [] },
  ]);
  const other = driverFor({ url: muster.url, ...(await muster.call('account.create', { name: 'other' })) });
  expect([await other.call('playbook.history', {}), await other.call('mission.list', {})]).toMatchObject([
    { items: [] },
    { items: [] },
  ]);
});

it('holds the plan at a gate across a restart, lists the mission, and routes its models', async () => {
  const before = await serveMissions({ plan: GUIDE });
  await before.call('model.set', { alias: 'strong', model: 'mock/big' });
  const start = () => before.call('mission.start', { goal: 'Écrire un guide, vite!' }, { key: 'once' });
  const { team } = await start();
  expect([team, (await start()).team]).toEqual([expect.stringMatching(/^écrire-un-guide-vite-\w{5}$/), team]);
  const { approval, status } = await before.outcome(team);
  expect([status, (await before.call('mission.list', {})).items]).toMatchObject([
    'waiting',
    [{ team, phase: 'plan', status: 'waiting' }],
  ]);

  const muster = await before.restart();
  await muster.call('approval.decide', { team, id: approval, decision: 'allow' });
  expect((await muster.call('mission.get', { team, wait: 100 })).status).toBe('done');
  expect(new Set(muster.requests.map(({ agent, model }) => `${agent} ${model}`))).toEqual(
    new Set(['lead big', 'ann model', 'bob model', 'monitor model']),
  );
  expect((await muster.call('mission.list', {})).items).toMatchObject([{ status: 'done' }]);
  await muster.call('team.delete', { team });
  await muster.team(team, ['bot']);
  expect((await muster.call('mission.list', {})).items).toEqual([]);
  await expect(muster.call('mission.get', { team })).rejects.toThrow('is no mission');
  await expect(muster.call('mission.start', { goal: 'More.', name: team })).rejects.toThrow('Choose another name');
});

it('ends partial at its limit on money, without passing it', async () => {
  const muster = await serveMissions({ plan: GUIDE });
  // A call may cost a cent, and usually costs 50 millionths.
  await muster.call('price.set', { name: 'mock/*', input: 0, output: 10 });
  const { status, result, scorecard } = await muster.mission({ limits: { cost: 0.0103 } });
  expect([status, result.reason]).toEqual(['partial', expect.stringContaining('limit on spending')]);
  const spent = scorecard.members.reduce((sum, { cost }) => sum + cost, 0);
  expect([spent > 0, spent <= 10_300]).toEqual([true, true]);
});

it('refuses to start without a model', async () => {
  await expect((await serve()).call('mission.start', { goal: 'Do it.' })).rejects.toThrow('No model is set up');
});
