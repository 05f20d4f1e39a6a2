import { deserialize, serialize } from 'node:v8';
import { teamRules } from '../decide.js';
import { allFiles } from './documents.js';
import { call, GUIDE, players, replan, submit, verdict } from './testing/players.js';
import { breaking, CODE, FAIL, failing, HANG, Rehearsal, rehearse } from './testing/rehearsal.js';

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
      members: [...GUIDE.members, { name: 'cy', role: 'Helps out.' }],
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
    // For a longer search, or for one seed, set these.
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
