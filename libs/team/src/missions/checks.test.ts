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
      ({ team }) => team.members.get('ann')?.turns.size && team.tasks.count && team.policy.board.offers.size,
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

  it('checks every verified task again when the canon changes, and tells the lead what two tasks broke', () => {
    const review = (asked) =>
      /ch[23]/.test(asked.task) && asked.time === 1 ? verdict(asked, 'DRIFT', ['facts']) : undefined;
    const mission = rehearse({
      plan: story,
      steps: { review, replan: ({ time }) => (time === 2 ? replan({ facts: 'He can see.' }) : undefined) },
    });
    const since = mission.log.slice(mission.log.findLastIndex(({ type }) => type === 'mission.replanned'));
    const checked = since.flatMap(({ type, data }) => (type === 'mission.verdict' ? data.task : []));
    expect(new Set(checked)).toEqual(new Set(['world', 'plot', 'ch1', 'ch2', 'ch3']));
    expect(mission.all.of('mission.concerned').map(({ text }) => text.includes('suspect'))).toEqual([false, true]);
    expect(allFiles(mission.team, mission.mission).get('04_monitor_rubric.md')).toContain('Met: It reads as one text.');
  });

  describe('of code that was merged and then sent back', () => {
    const review = (asked) =>
      asked.task === 'basics' && asked.time === 1 ? verdict(asked, 'DRIFT', ['outline']) : undefined;
    const errands = { 'mission.collect': ({ task, attempt }) => ({ commit: task, paths: [], diff: `+${attempt};` }) };

    it('show the monitor and the person all of its changes', () => {
      const mission = rehearse({ ...CODE, errands, steps: { review } });
      expect(mission.told('monitor').join()).toContain('"diff":"+0;+1;"');
      expect(allFiles(mission.team, mission.mission).get('03_ann_basics.diff')).toBe('+0;+1;');
    });

    it('cannot be got around by dropping the task, and any task that is dropped is noted', () => {
      const drop = ({ time }) => replan({ tasks: [{ name: time === 1 ? 'basics' : 'details', drop: true }] });
      const mission = rehearse({ ...CODE, errands, steps: { review, replan: drop } });
      expect(mission.refusals).toEqual([expect.stringContaining('basics is part of the result already')]);
      expect(mission.mission.notes).toEqual(['The lead dropped the task details (Write the details).']);
    });
  });

  it('merges no conflict markers that a member has left', () => {
    const errands = {
      'mission.cut': ({ attempt }) => (attempt ? {} : { conflicts: ['README.md'] }),
      'mission.collect': ({ attempt }) => (attempt ? undefined : { commit: 'left', paths: [], diff: '+<<<<<<< a\n' }),
    };
    const { mission, result } = rehearse({ plan: CODE.plan, charter: { ...CODE.charter, mode: 'light' }, errands });
    expect([result.status, mission.git.head]).toEqual(['done', 'base+basics1+details1']);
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
          'mission.gate': () => ({ diffstat: '', failures: [failing('test', { signs, count: signs.length })] }),
        },
      }).result;
    expect(withFailures(['old'])).toMatchObject({ status: 'done', excused: ['test'] });
    for (const signs of [['new'], ['old', 'new'], ['old', 'old'], []])
      expect([signs, withFailures(signs).status]).toEqual([signs, 'failed']);
    const commands = CODE.plan.commands.map((command) => ({ ...command, part_of_goal: true }));
    expect(withFailures(['old'], { ...CODE.plan, commands }).status).toBe('failed');
  });

  it('has the lead look at a command that fails in the baseline with no failure named, before it is excused', () => {
    const failures = [failing('test', { output: 'No module named pytest', count: 0, signs: [] })];
    const found = () => ({ base: 'base', head: 'next', diffstat: '', failures });
    const mission = rehearse({
      ...CODE,
      errands: { 'mission.baseline': found, 'mission.merge': found, 'mission.gate': found },
    });
    expect(mission.told('lead').filter((text) => text.includes('No module named pytest'))).toHaveLength(1);
    expect(mission.result).toMatchObject({ status: 'done', excused: ['test'] });
  });

  it('still excuses it after a set-up that failed once at the gate', () => {
    let attempts = 0;
    const old = { base: 'base', head: 'next', diffstat: '', failures: [failing('test')] };
    const errands = {
      ...{ 'mission.baseline': () => old, 'mission.merge': () => old },
      'mission.gate': () => (attempts++ ? old : { ...old, failures: [failing('setup', { paths: ['details.js'] })] }),
    };
    const mission = rehearse({ ...CODE, errands });
    expect(mission.result).toMatchObject({ status: 'done', excused: ['test'] });
    for (const agent of ['ann', 'lead']) expect(mission.told(agent).join()).toMatch(/failed before.*\["test"\]/);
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
