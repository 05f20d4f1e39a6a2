import { deserialize, serialize } from 'node:v8';
import { teamRules } from '../decide.js';
import { HOUR, MINUTE, request } from '../testing/index.js';
import { allFiles } from './documents.js';
import { call, GUIDE, players, replan, submit, verdict } from './testing/players.js';
import { CODE, FAIL, failing, HANG, Rehearsal, rehearse } from './testing/rehearsal.js';

const trio = { ...GUIDE, members: [...GUIDE.members, { name: 'cy', role: 'Helps out.' }] };
const by =
  (name, answer) =>
  ({ agent }) =>
    agent === name ? answer : undefined;
const submitters = (mission) => mission.all.of('mission.submitted').map(({ task, by }) => `${task} ${by}`);

/** The first `times` merges of the task fail this command. */
function breaking(name, times, task = 'basics') {
  let left = times;
  return {
    'mission.merge': ({ changes }) =>
      changes[0].task === task && left-- > 0 ? { head: 'bad', failures: [failing(name)] } : undefined,
  };
}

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

describe('members that misbehave', () => {
  it('cannot claim before the read-backs, close a task, write the SMM or verify their own work', () => {
    const tries = [
      call('task_claim', { id: 1 }),
      ...submit({ task: 'basics' }),
      call('task_update', { id: 1, status: 'completed' }),
      call('team_state_write', { key: 'smm/style', value: 'Anything goes.' }),
      verdict({ task: 'basics' }),
    ];
    const mission = rehearse({
      steps: { 'read-back': ({ agent, time }) => (agent === 'ann' && time === 1 ? tries : undefined) },
    });
    expect(mission.refusals).toEqual([
      expect.stringContaining('until every read-back is verified'),
      expect.stringContaining('not in your hands'),
      expect.stringMatching(/no tool "task_update".*task_submit/),
      expect.stringContaining('flag_raise'),
      expect.stringContaining('no tool "task_verdict"'),
    ]);
    expect(mission.verdicts).toEqual(['basics: OK by monitor', 'details: OK by monitor']);
  });

  it('cannot say done over failing tests, as owner, monitor or lead', () => {
    const dutiful = players({
      plan: CODE.plan,
      steps: { replan: ({ time }) => replan({ facts: `Attempt ${time}.` }) },
    });
    const overrule = [verdict({ task: 'basics' }), call('mission_deliver', { summary: 'Done.' })];
    const mission = rehearse({
      ...CODE,
      limits: { turns: 40 },
      errands: breaking('test', Infinity),
      behave: (situation, text) => [
        ...(text.includes('Step: replan') && !situation.step ? overrule : []),
        ...[dutiful(situation, text)].flat(),
      ],
    });
    expect(mission.result).toMatchObject({
      status: 'partial',
      missing: expect.arrayContaining(['basics: Write the basics']),
    });
    expect(mission.verdicts.every((line) => line === 'basics: DRIFT by muster')).toBe(true);
  });

  it('cannot merge a change to another’s files or protected ones, but may change lockfiles and unowned files', () => {
    const paths = (given) => {
      const collect = ({ task, attempt }) =>
        task === 'basics' && !attempt ? { commit: 'c', diff: '', paths: given } : undefined;
      const plan = {
        ...CODE.plan,
        protected: ['./ci/'],
        tasks: CODE.plan.tasks.map((task) => ({
          ...task,
          files: task.name === 'basics' ? ['src/basics.js'] : ['src/**', 'package-lock.json'],
        })),
      };
      return rehearse({ ...CODE, plan, errands: { 'mission.collect': collect } }).all.of('mission.verdict')[0].evidence;
    };
    expect(paths(['src/deep/x.js', 'ci/run.sh'])).toContain(
      'src/deep/x.js belongs to the task details, ci/run.sh is protected',
    );
    expect(paths(['src/basics.js', 'package-lock.json', 'README.md', 'srcs.js'])).toBe('Read basics.');
  });

  /** Members who mostly do their duty, and otherwise anything. */
  function erratic(seed) {
    let state = seed * 7919;
    const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
    const any = (items) => items[Math.floor(random() * items.length)];
    const names = ['a', 'b', 'c', 'd', 'e'];
    const isCode = seed % 2 === 0;
    const mode = ['full', 'full', 'light', 'fanout', 'mediated'][seed % 5];
    const tasks = names.map((name, at) => ({
      ...{ name, subject: name, owner: any(['ann', 'bob', 'cy', undefined]), contracts: any([[], ['outline']]) },
      ...{ after: names.slice(0, at).filter(() => random() < 0.3), files: [`${name}.js`] },
    }));
    const plan = {
      ...(isCode ? CODE.plan : GUIDE),
      members: trio.members,
      tasks,
      decision_rights: [{ topic: 't', holder: 'bob' }],
    };
    const change = () => ({
      name: any(names),
      ...any([
        { redo: 'Again.' },
        { drop: true },
        { owner: any(['ann', 'cy']) },
        { group: 'g' },
        { after: [any(names)] },
        { files: ['x'], redo: 'Again.' },
      ]),
    });
    const mischief = () =>
      any([
        () => '[SILENT]',
        () => `@${any(['lead', 'ann', 'bob', 'monitor'])} all done?`,
        () => FAIL,
        () => HANG,
        () => call('task_claim'),
        () => submit({ task: any(names), mustClaim: true }),
        () => verdict({ task: any(names) }, any(['OK', 'DRIFT', 'BLOCKED']), any([undefined, ['outline']])),
        () =>
          replan({
            tasks: [
              change(),
              ...(random() < 0.2
                ? [{ name: `n${Math.floor(random() * 3)}`, subject: 'New', after: [any(names)] }]
                : []),
            ],
          }),
        () => replan({ contracts: [{ name: 'outline', text: `${random()}` }] }),
        () => call('flag_raise', { kind: any(['DISSENT', 'RISK']), text: 'No.', topic: 't' }),
        () => call('team_chat_send', { text: `@${any(['lead', 'cy'])} take this`, ack_required: true }),
        () =>
          call('mission_judge', {
            items: [1, 2].map((item) => ({ item, met: random() < 0.5, evidence: 'So.', tasks: [any(names)] })),
          }),
        () => call('mission_deliver', { summary: 'Done.' }),
        () => call('shutdown_response'),
      ])();
    const dutiful = players({
      ...{ plan, isPlain: mode === 'mediated' },
      steps: {
        replan: () => replan({ facts: `${random()}`, tasks: [{ name: any(names), files: [], redo: 'Again.' }] }),
        revision: () => replan({ tasks: [{ name: any(names), redo: 'Again.' }] }),
        review: (asked) => (random() < 0.1 ? verdict(asked, 'DRIFT', ['outline']) : undefined),
      },
    });
    const rate = [0.05, 0.15, 0.4][seed % 3];
    const failures = () => (random() < rate ? [failing('test', { paths: any([[], [`${any(names)}.js`]]) })] : []);
    const green = new Set();
    const mission = new Rehearsal({
      charter: { ...(isCode && CODE.charter), mode },
      limits: { turns: 150 },
      pick: random,
      behave: (situation, text) =>
        random() < rate
          ? [mischief(), ...(random() < 0.5 ? [dutiful(situation, text)] : [])].flat()
          : dutiful(situation, text),
      errands: {
        'mission.collect': ({ task }) =>
          random() < rate / 2
            ? any([new Error('No .git.'), { commit: task, diff: '', paths: [`${any(names)}.js`] }])
            : undefined,
        'mission.merge': ({ changes }) =>
          random() < rate / 2
            ? { conflict: { task: changes[0].task, paths: ['x'] } }
            : { head: `${random()}`, failures: mode === 'full' ? failures() : [] },
        'mission.gate': ({ head }) => {
          const found = failures();
          green[found.length > 0 ? 'delete' : 'add'](head);
          return { failures: found, diffstat: '' };
        },
      },
    });
    const nudges = [
      ['mission_say.requested', { text: 'Hurry.' }],
      ['work.stopped', { agent: 'ann' }],
      ['task_update.requested', { id: 2, owner: 'cy' }],
      ['task_update.requested', { id: 3, status: 'cancelled' }],
      ['mission_answer.requested', { go_on: true }],
    ];
    const play = () => {
      while (mission.play(() => random() < 0.03, true).mission.phase !== 'ended') {
        // A snapshot must hold all that the rules need.
        mission.team = deserialize(serialize(mission.team));
        try {
          mission.ask(...any(nudges));
        } catch (error) {
          if (error.name !== 'Refusal') throw error;
        }
      }
    };
    return { mission, green, isCode, play };
  }

  it('cannot bring a mission to done with its gate failing, nor keep it from ending, acting at random', () => {
    const endings = new Set();
    const from = Number(process.env.MISSION_SEED ?? 1);
    for (let seed = from; seed < from + Number(process.env.MISSION_SEEDS ?? 60); seed++) {
      const { mission, green, isCode, play } = erratic(seed);
      for (let run = 1; run <= 2; run++) {
        play();
        const { result, mission: m, team, all } = mission;
        endings.add(result.status);
        expect({
          seed,
          left: team.members.size + team.errands.size + team.chains.size + team.deadlines.length,
        }).toEqual({ seed, left: 0 });
        // Only members that hang can use up the time, so this would be a mission that was stuck.
        if (mission.hung.size < 8)
          expect({ seed, reason: result.reason ?? '' }).toEqual({
            seed,
            reason: expect.not.stringContaining('time limit'),
          });
        if (result.status === 'done') {
          const isMet =
            m.terms.rubric.length === 0 ||
            all
              .of('mission.judged')
              .at(-1)
              .items.every(({ met }) => met);
          const isOpen = [...m.works.values()].some(({ stage }) => stage !== 'verified' && stage !== 'dropped');
          expect({ seed, isMet, isOpen, flags: m.openFlags.size, isGreen: !isCode || green.has(m.git.head) }).toEqual({
            seed,
            isMet: true,
            isOpen: false,
            flags: 0,
            isGreen: true,
          });
        }
        if (run === 1 && m.terms && (!isCode || m.baseline))
          mission.ask('mission_revise.requested', { feedback: 'Better.' });
      }
      expect(mission.all.of('mission.verdict').filter(({ by, owner }) => by === owner)).toEqual([]);
      const folded = teamRules.initial();
      for (const event of JSON.parse(JSON.stringify(mission.log))) teamRules.evolve(folded, event);
      expect(allFiles(folded, folded.mission.current)).toEqual(allFiles(mission.team, mission.mission));
    }
    expect([...endings]).toEqual(expect.arrayContaining(['done', 'partial', 'failed']));
  });
});
