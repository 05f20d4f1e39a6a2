import { after, HOUR, MINUTE, request } from '../testing/index.js';
import { allFiles } from './documents.js';
import { call, GUIDE, players, replan, submit, verdict } from './testing/players.js';
import { breaking, CODE, FAIL, failing, HANG, Rehearsal, rehearse } from './testing/rehearsal.js';

const trio = { ...GUIDE, members: [...GUIDE.members, { name: 'cy', role: 'Helps out.' }] };
const by =
  (name, answer) =>
  ({ agent }) =>
    agent === name ? answer : undefined;
const submitters = (mission) => mission.all.of('mission.submitted').map(({ task, by }) => `${task} ${by}`);

describe('when things go wrong', () => {
  it('restarts a contributor that fails once, and then reassigns its task', () => {
    expect(submitters(rehearse({ steps: { task: ({ time }) => (time === 1 ? FAIL : undefined) } }))).toEqual([
      'basics ann',
      'details bob',
    ]);
    const mission = rehearse({ plan: trio, steps: { task: by('ann', FAIL) } });
    expect(mission.all.of('mission.struck').map(({ agent }) => agent)).toEqual(['ann', 'ann']);
    expect(submitters(mission)).toEqual(['basics bob', 'details bob']);
    expect(mission.result.status).toBe('done');
  });

  it('has the lead check when the monitor has failed', () => {
    const mission = rehearse({ steps: { review: by('monitor', FAIL) } });
    expect(mission.verdicts).toEqual(['basics: OK by lead', 'details: OK by lead']);
  });

  it.each(['triage', 'plan', 'verify', 'integrate', 'debrief'])(
    'reminds the lead twice of its step, %s, and then ends failed',
    (step) => {
      const plan = { ...GUIDE, members: GUIDE.members.slice(0, 1), tasks: GUIDE.tasks.slice(0, 1) };
      const mission = rehearse({ plan, charter: { mode: 'light' }, steps: { [step]: () => 'I have done it.' } });
      expect(mission.all.posts.filter((text) => text === 'I have done it.')).toHaveLength(3);
      expect(mission.result).toMatchObject({ status: 'failed', reason: expect.stringContaining('reminded twice') });
    },
  );

  it('says why when the turns of the lead fail', () => {
    expect(rehearse({ steps: { triage: () => FAIL } }).result).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('The provider said no.'),
    });
  });

  it('lets a turn that runs out of steps go on as a new one', () => {
    const dutiful = players({ plan: GUIDE });
    let left = 4 * 40;
    const mission = rehearse({
      behave: (situation, text) =>
        text.includes('Step: plan') && left-- > 0 ? call('task_list') : dutiful(situation, text),
    });
    expect(mission.all.of('turn.ended').filter(({ outcome }) => outcome === 'bounded')).toHaveLength(4);
    expect(mission.result.status).toBe('done');
  });

  it('asks the person whether to go on when more than half fail', () => {
    let isDown = true;
    const asking = () =>
      rehearse({ plan: trio, steps: { task: ({ agent }) => (isDown && agent !== 'cy' ? FAIL : undefined) } });
    const [yes, no, never] = [asking(), asking(), asking()];
    expect(yes.mission.run.question).toContain('2 of 3 contributors have failed');
    expect(yes.team.needsYou.size).toBe(1);
    expect(submitters(yes)).toEqual([]);
    isDown = false;
    yes.now += 30 * HOUR;
    expect(yes.ask('mission_answer.requested', { go_on: true }).play().result.status).toBe('done');
    expect(no.ask('mission_answer.requested', { go_on: false }).play().result.status).toBe('partial');
    expect(never.play(undefined, true).result.reason).toContain('nobody said in time');
  });

  it('gives the owner of a failing build one attempt, and then has the lead replan', () => {
    const once = rehearse({ ...CODE, errands: breaking('build', 1) });
    expect(once.all.of('mission.concerned')).toEqual([{ text: expect.stringContaining('build broke') }]);
    expect(once.result.status).toBe('done');

    const change = replan({ tasks: [{ name: 'basics', description: 'Export it by name.' }] });
    const twice = rehearse({
      ...CODE,
      errands: breaking('build', 2),
      steps: { replan: ({ time }) => (time > 2 ? change : undefined) },
    });
    expect(twice.refusals).toEqual([expect.stringContaining('must change a section, a contract or a task')]);
    const order = twice.log.flatMap(({ type, data }) =>
      type === 'mission.submitted' ? data.task : data.changed?.length ? 'change' : [],
    );
    expect(order).toEqual(['basics', 'basics', 'change', 'basics', 'details']);
  });

  it('sends a failing test back to the owner, unmerged and unseen by the monitor', () => {
    const mission = rehearse({ ...CODE, errands: breaking('test', 1, 'details') });
    expect(mission.verdicts).toEqual(['basics: OK by monitor', 'details: DRIFT by muster', 'details: OK by monitor']);
    expect(mission.told('bob').join()).toContain('test fails:\\ntest broke');
    expect(mission.mission.git.head).not.toContain('bad');
  });

  it('lets a regression block the gate, and sends it to the owner of the file or else to the lead', () => {
    const regress = (paths, steps) => {
      let left = 1;
      return rehearse({
        ...CODE,
        steps,
        errands: {
          'mission.gate': () => (left-- ? { diffstat: '', failures: [failing('test', { paths })] } : undefined),
        },
      });
    };
    const owned = regress(['details.js']);
    expect(submitters(owned)).toEqual(['basics ann', 'details bob', 'details bob']);
    expect(owned.mission.run).toMatchObject({ result: { status: 'done' }, scorecard: { gate_attempts: 2 } });

    const unowned = regress([], {
      replan: ({ time }) => (time > 1 ? replan({ tasks: [{ name: 'fix', subject: 'Fix it' }] }) : undefined),
    });
    expect(unowned.refusals).toEqual([expect.stringContaining('must give "redo" to a task or add one')]);
    expect(submitters(unowned).at(-1)).toMatch(/^fix/);
  });

  it('merges one at a time, and has the lead redraw the ownership after a conflict', () => {
    let conflicts = 1;
    const merge = ({ changes }, { team }) => {
      expect([...team.errands.values()].filter(({ job }) => job === 'mission.merge')).toHaveLength(1);
      return changes[0].task === 'details' && conflicts-- > 0
        ? { conflict: { task: 'details', paths: ['shared.js'] } }
        : undefined;
    };
    const redraw = replan({ tasks: [{ name: 'details', files: ['details.js', 'shared.js'] }] });
    const plan = { ...CODE.plan, tasks: CODE.plan.tasks.map(({ after, ...task }) => task) };
    const mission = rehearse({
      ...CODE,
      plan,
      errands: { 'mission.merge': merge },
      steps: { replan: ({ time }) => (time > 1 ? redraw : undefined) },
    });
    expect(mission.refusals).toEqual([expect.stringContaining('must redraw the ownership')]);
    expect(allFiles(mission.team, mission.mission).get('SMM.md')).toMatch(
      /File ownership \(version 2\).*shared.js: details/s,
    );
    expect(mission.result.status).toBe('done');
  });

  it('suspects the SMM at the same DRIFT twice, and proposes that for the playbook', () => {
    const mission = rehearse({
      steps: {
        review: (asked) =>
          asked.task === 'basics' && asked.time <= 2 ? verdict(asked, 'DRIFT', ['outline']) : undefined,
        replan: ({ time }) => (time === 3 ? replan({ contracts: [{ name: 'outline', text: 'Plainer.' }] }) : undefined),
      },
    });
    expect(mission.told('lead').join()).toContain('the SMM is suspect');
    expect(mission.refusals).toHaveLength(1);
    expect(mission.all.of('letter.sent')).toMatchObject([
      { body: { lessons: [expect.stringContaining('"outline" was broken 2 times')] } },
    ]);
  });

  it.each([
    ['research', 'contracts/_ledger.md'],
    ['document', 'SMM.md'],
  ])('keeps both of two results that contradict each other, in %s', (kind, file) => {
    const sides = [
      { claim: 'It is 4.', source: 'A' },
      { claim: 'It is 5.', source: 'B' },
    ];
    const both = call('contradiction_record', { topic: 'the price', sides });
    const mission = rehearse({
      triage: { kind },
      steps: { task: (asked) => submit(asked, { claims: sides.slice(0, 1) }, both) },
    });
    expect(allFiles(mission.team, mission.mission).get(file)).toMatch(
      /the price.*It is 4. \(source: A\).*It is 5. \(source: B\)/s,
    );
  });

  it('resends once for a missing ACK, and then tells the lead', () => {
    const kickoff = rehearse({ plan: trio, steps: { 'read-back': by('cy', 'OK') } });
    expect(kickoff.all.wakes.filter((wake) => /ack_(due|missing)/.test(wake))).toEqual([
      'cy: ack_due',
      'lead: ack_missing',
    ]);
    expect(kickoff.mission.notes[0]).toContain('cy did not read its part back');

    const handOff = rehearse({ steps: { verify: by('ann', '[SILENT]') } });
    expect(handOff.all.wakes.filter((wake) => wake.includes('verification'))).toEqual(['ann: verification_due']);
    expect(handOff.told('lead').join()).toContain('ann gave bob no verification');
    expect([kickoff.result.status, handOff.result.status]).toEqual(['done', 'done']);
  });

  it.each([
    ['the lead', undefined, 'lead'],
    ['a helper', {}, 'monitor'],
  ])('mediates for members with no team tools, and %s checks', (_, monitor, checker) => {
    const members = GUIDE.members.map((member) => ({ ...member, team_tools: false }));
    const mission = rehearse({ plan: { ...GUIDE, members, monitor } });
    expect(mission.mission.mode).toBe('mediated');
    expect(
      mission.all.of('tool.finished').filter(({ tool }) => /^(task_claim|task_submit|shutdown)/.test(tool)),
    ).toHaveLength(monitor ? 1 : 0);
    expect(
      mission.all
        .of('ack.verified')
        .filter(({ to }) => to !== 'monitor')
        .map(({ from, to }) => `${from}>${to}`),
    ).toEqual(['lead>ann', 'lead>bob', 'lead>bob']);
    expect(
      mission.all
        .of('edges.changed')
        .flatMap(({ edges }) => edges)
        .every(({ from, to }) => from === 'lead' || to === 'lead'),
    ).toBe(true);
    expect(mission.verdicts).toEqual([`basics: OK by ${checker}`, `details: OK by ${checker}`]);
    expect(allFiles(mission.team, mission.mission).get('final/details.md')).toBe('The text of details.');
  });

  it('stops at the limit on turns, delivers what there is, and lists what is missing', () => {
    const whole = rehearse().all.of('turn.started').length;
    for (let turns = 1; turns < whole - 3; turns++) {
      const mission = rehearse({ limits: { turns } });
      expect(mission.all.of('turn.started').length).toBeLessThanOrEqual(turns);
      expect(mission.result).toMatchObject({ status: 'partial', reason: `It reached its limit of ${turns} turns.` });
    }
    const mission = rehearse({ limits: { turns: 9 } });
    expect(mission.result).toMatchObject({
      files: ['_workspace/final/basics.md'],
      missing: ['details: Write the details', expect.stringContaining('gate')],
    });
  });

  it('stops at the limit on time', () => {
    const mission = rehearse({ limits: { time: 12 * MINUTE }, steps: { task: by('bob', HANG) } });
    expect(mission.result).toMatchObject({ status: 'partial', reason: 'It reached its time limit of 12 minutes.' });
  });

  it('survives a night in which its server is down or asleep, at any step', () => {
    const inputs = (options) => {
      let count = 0;
      new Rehearsal(options).play(() => void count++);
      return count;
    };
    for (let at = inputs(CODE); at >= 0; at--) {
      let left = at;
      const mission = new Rehearsal({ ...CODE, limits: { time: 20 * MINUTE } }).play(() => left-- === 0);
      mission.sleep(12 * HOUR);
      expect([at, mission.play().result.reason]).toEqual([at, undefined]);
    }
  });

  it('ends when an errand runs out of time twice', () => {
    const mission = new Rehearsal(CODE).play(({ mission }) => mission.phase === 'baseline');
    mission.when(after(3 * HOUR));
    expect(mission.all.of('errand.started').filter(({ job }) => job === 'mission.baseline')).toHaveLength(2);
    expect(mission.play().result.reason).toBe('The baseline could not be recorded: It ran out of time.');
  });

  it('stops and notes a member that never answers the shutdown request', () => {
    for (const answer of [HANG, '[SILENT]']) {
      const mission = new Rehearsal({ steps: { shutdown: by('bob', answer) } });
      const start = mission.now;
      expect(mission.play().result.status).toBe('done');
      expect(mission.now - start).toBe(2 * MINUTE);
      expect(mission.mission.notes).toEqual(['bob did not answer the shutdown request, and was stopped.']);
    }
  });

  it.each(['open', 'baseline', 'cut', 'merge', 'gate', 'score', 'deliver', 'write_last'])(
    'ends, and not as done, when the errand %s fails',
    (job) => {
      const { result } = rehearse({ ...CODE, errands: { [`mission.${job}`]: () => new Error('The disk is full.') } });
      expect(result).toMatchObject({
        status: expect.stringMatching(/failed|partial/),
        reason: expect.stringContaining('The disk is full.'),
      });
    },
  );

  it('goes on in a fork, unless it has a repository', () => {
    for (const [options, status] of [
      [{}, 'done'],
      [CODE, 'stopped'],
    ]) {
      const mission = new Rehearsal(options).play(({ verdicts }) => verdicts.length);
      mission.when(
        request('team.forked', { name: 'other', from: 'crew', at: mission.team.seq }),
        request('work.resumed', {}),
      );
      expect(mission.play().result.status).toBe(status);
    }
  });
});
