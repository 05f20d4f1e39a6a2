import { MINUTE, after, person } from '../testing/index.js';
import { allFiles } from './documents.js';
import { call, GUIDE, replan, submit, verdict } from './testing/players.js';
import { CODE, failing, HANG, Rehearsal, rehearse } from './testing/rehearsal.js';

const stages = (mission, task) =>
  mission.all.of('mission.task_moved').flatMap((move) => (move.task === task ? move.stage : []));
const inPhase = (phase) => (mission) => mission.mission.phase === phase;

describe('checks', () => {
  const story = {
    ...GUIDE,
    facts: 'The ferryman is blind.',
    style: [{ name: 'short', rule: 'Short sentences.', hard: false }],
    tasks: [
      { name: 'world', subject: 'The world', owner: 'ann' },
      { name: 'plot', subject: 'The plot', owner: 'ann', after: ['world'] },
      ...[1, 2, 3].map((n) => ({
        name: `ch${n}`,
        subject: `Chapter ${n}`,
        owner: 'bob',
        after: [n > 1 ? `ch${n - 1}` : 'plot'],
      })),
    ],
  };

  it('makes a note of a broken soft rule and a DRIFT of broken canon, whatever the monitor calls them', () => {
    const review = (asked) =>
      asked.time > 1
        ? undefined
        : { ch1: verdict(asked, 'DRIFT', ['short']), ch2: verdict(asked, 'OK', ['facts'], 'He looks up.') }[asked.task];
    const mission = rehearse({ plan: story, triage: { kind: 'creative' }, steps: { review } });
    expect(mission.all.of('mission.verdict').slice(2, 4)).toMatchObject([
      { task: 'ch1', verdict: 'OK', notes: ['short'], broken: [] },
      { task: 'ch2', verdict: 'DRIFT', broken: ['facts'] },
    ]);
    const order = mission.log.flatMap(
      ({ type, data }) => ({ 'mission.replanned': 'replan', 'mission.submitted': data.task })[type] ?? [],
    );
    expect(order).toEqual(['world', 'plot', 'ch1', 'ch2', 'replan', 'ch2', 'ch3']);
    expect(mission.told('bob').join()).toContain('DRIFT in ch2 (facts): He looks up.');
    expect(mission.mission.run.scorecard).toMatchObject({ drifts_found: 1, drifts_fixed: 1 });
  });

  it('takes verified from all that rests on a contract, and has only the direct ones done again', () => {
    const tasks = [...GUIDE.tasks, { name: 'index', subject: 'Index', owner: 'bob', after: ['details'] }];
    const mission = rehearse({
      plan: { ...GUIDE, tasks },
      steps: {
        review: (asked) => (asked.task === 'index' && asked.time === 1 ? verdict(asked, 'BLOCKED') : undefined),
        replan: () => replan({ contracts: [{ name: 'outline', text: 'Three parts.' }] }),
      },
    });
    expect(stages(mission, 'details').join(' ')).toMatch(/verified waiting review verified$/);
    expect(mission.all.of('mission.submitted').map(({ task }) => task)).toEqual([
      'basics',
      'details',
      'index',
      'basics',
      'index',
    ]);
    expect(mission.told('ann').join()).toContain('"section":"contracts/outline","version":2');
    expect(mission.mission.run.scorecard.contract_changes).toBe(1);
  });

  it('does not take work from one who has not seen a change to its contract', () => {
    const mission = new Rehearsal({ steps: { revision: () => [] } }).play(
      ({ team }) => team.members.get('ann')?.turns.size && team.tasks.all[0] && team.policy.board.offers.size,
    );
    const { behave } = mission;
    mission.ask('mission_say.requested', { text: 'Three parts, please.' });
    mission.behave = (situation, text) =>
      text.includes('The person says') && situation.step === 0
        ? replan({ contracts: [{ name: 'outline', text: 'Three parts.' }] })
        : behave(situation, text);
    mission.pick = () =>
      mission.all.of('mission.replanned').length ? 0 : 1 / (mission.team.turns.size + mission.team.errands.size);
    expect(mission.play().refusals).toEqual([expect.stringMatching(/^Not taken: .*\n.*Three parts/s)]);
    expect(mission.result.status).toBe('done');
  });

  it('checks a contributor again as its trust says, which a DRIFT lowers', () => {
    const members = ['once', 'on_change', 'each_round'].map((trust) => ({ name: trust, role: 'Writes.', trust }));
    const late = (name, after) => ({ name, subject: name, owner: 'late', after });
    const tasks = [
      ...members.map(({ name }) => ({ name, subject: name, owner: name })),
      late(
        'x',
        members.map(({ name }) => name),
      ),
      late('y', ['x']),
    ];
    const mission = rehearse({
      plan: { ...GUIDE, members: [...members, { name: 'late', role: 'Writes last.', trust: 'once' }], tasks },
      steps: {
        review: (asked) => (asked.task === 'y' && asked.time === 1 ? verdict(asked, 'DRIFT', ['glossary']) : undefined),
        replan: () => replan({ glossary: 'A new term.' }),
      },
    });
    const checks = (name) => mission.all.of('mission.verdict').filter(({ task }) => task === name).length;
    expect([checks('once'), checks('on_change')]).toEqual([1, 2]);
    expect(checks('each_round')).toBeGreaterThan(2);
    expect(mission.mission.seats.get('late').trust).toBe('on_change');
  });

  it('takes no research without sources', () => {
    const claims = [{ claim: 'Cells cost less.', source: 'https://example.com/cells' }];
    const mission = rehearse({
      triage: { kind: 'research' },
      steps: { task: (asked) => (asked.time > 1 ? submit(asked, { claims }) : undefined) },
    });
    expect(mission.refusals).toEqual([expect.stringContaining('"claims"'), expect.stringContaining('"claims"')]);
    expect(allFiles(mission.team, mission.mission).get('contracts/_ledger.md')).toContain(
      '(source: https://example.com/cells) [details]',
    );
  });

  it('gives what fails the rubric one last revision, and then ends partial', () => {
    const unmet = call('mission_judge', {
      items: [{ item: 1, met: false, evidence: 'The tone jumps.', tasks: ['details'] }],
    });
    expect(rehearse({ steps: { judge: ({ time }) => (time === 1 ? unmet : undefined) } }).result.status).toBe('done');
    const mission = rehearse({ steps: { judge: () => unmet } });
    expect(mission.all.of('mission.submitted').map(({ task }) => task)).toEqual(['basics', 'details', 'details']);
    expect(mission.result).toMatchObject({ status: 'partial', missing: ['It reads as one text. (The tone jumps.)'] });
  });

  it('excuses nothing in a repository that began empty', () => {
    const errands = {
      'mission.baseline': () => ({ base: 'base', failures: [failing('test')] }),
      'mission.gate': () => ({ diffstat: '', failures: [failing('test')] }),
    };
    const mission = rehearse({ plan: CODE.plan, charter: { kind: 'code', mode: 'light' }, errands });
    expect(mission.all.of('mission.gated')).toMatchObject([{ blocking: ['test'] }]);
  });

  it('excuses what failed in the baseline only while it fails in the same way and is no part of the goal', () => {
    const withFailures = (signs, plan = CODE.plan) =>
      rehearse({
        ...CODE,
        plan,
        limits: { turns: 40 },
        errands: {
          'mission.baseline': () => ({ base: 'base', failures: [failing('test', { signs: ['old'] })] }),
          'mission.merge': () => ({ head: 'next', failures: [failing('test', { signs: ['old'] })] }),
          'mission.gate': () => ({ diffstat: '', failures: [failing('test', { signs })] }),
        },
      }).result;
    expect(withFailures(['old'])).toMatchObject({ status: 'done', excused: ['test'] });
    expect(withFailures(['old', 'new']).status).toBe('failed');
    const commands = CODE.plan.commands.map((command) => ({ ...command, part_of_goal: true }));
    expect(withFailures(['old'], { ...CODE.plan, commands }).status).toBe('failed');
  });
});

describe('stalls', () => {
  const idles = (asked) => (asked.agent === 'ann' ? [call('task_claim')] : undefined);

  it('gives a claimed task away after two checks without progress, and refuses the late result', () => {
    const mission = new Rehearsal({ steps: { task: idles } });
    const start = mission.now;
    mission.play(({ all }) => all.of('mission.stalled').length);
    expect(mission.now - start).toBe(10 * MINUTE);
    expect(mission.all.of('mission.backed_up')).toEqual([{ task: 'basics', from: 'ann', to: 'bob' }]);

    const { behave } = mission;
    mission.behave = (situation, text) =>
      situation.wakes[0].reason === 'mention' && !situation.step ? submit({ task: 'basics' }) : behave(situation, text);
    mission.when(person.says('@ann are you there?'));
    expect(mission.play().refusals).toEqual([expect.stringContaining('basics is not yours: it is with bob')]);
    expect(mission.mission.run).toMatchObject({ result: { status: 'done' }, scorecard: { stalls: 1, backups: 1 } });
  });

  it('sees none in a running call, a wait for approval, or an idle member', () => {
    for (const second of [HANG, call('task_list')]) {
      const mission = new Rehearsal({ steps: { task: idles } });
      const { behave } = mission;
      mission.behave = (situation, text) =>
        situation.agent === 'ann' && situation.step === 1 ? second : behave(situation, text);
      mission.play(inPhase('work')).team.members.get('ann').profile = { name: 'ann', approve: ['task_list'] };
      mission.play(({ team, hung }) => team.gates.size + hung.size).when(after(14 * MINUTE));
      expect(mission.all.of('mission.watched')).toEqual([1, 2].map(() => ({ agent: 'ann', quiet: false })));
    }
  });
});
