import { HOUR, MINUTE, after, person, request } from '../testing/index.js';
import { allFiles, finalFiles } from './documents.js';
import { nextPhase } from './phases.js';
import { call, GUIDE, replan, shown, submit, verdict } from './testing/players.js';
import { CODE, failing, OVERFLOW, Rehearsal, rehearse } from './testing/rehearsal.js';

const phases = (mission) => mission.all.of('mission.entered').map(({ phase }) => phase);
const stages = (mission, task) =>
  mission.all.of('mission.task_moved').flatMap((move) => (move.task === task ? move.stage : []));
const inPhase = (phase) => (mission) => mission.mission.phase === phase;
const side = { ...GUIDE, tasks: GUIDE.tasks.map(({ after, ...task }) => task) };

describe('a mission that goes well', () => {
  it('passes through its phases, closes every loop, and leaves no member behind', () => {
    const mission = rehearse();
    expect(mission.refusals).toEqual([]);
    expect(phases(mission).join(' ')).toBe('triage plan kickoff work gate integration debrief shutdown delivery ended');
    expect(mission.result).toMatchObject({ status: 'done', missing: [], summary: 'All of it is there.' });
    // Three read-backs and a hand-off.
    expect(mission.mission.run.scorecard).toMatchObject({ acks_required: 4, acks_verified: 4, gate_attempts: 1 });
    expect(
      mission.all
        .of('mission.shutdown_answered')
        .map(({ agent }) => agent)
        .sort(),
    ).toEqual(['ann', 'bob', 'monitor']);
    expect(mission.all.posts).toContain('Round 1: 1 of 2 done. Latest verdict: OK for basics.');
    expect(mission.all.ending.status).toBe('settled');
    expect(mission.team).toMatchObject({ members: new Map(), chains: new Map(), errands: new Map(), deadlines: [] });
    expect([...mission.team.tasks.byId.values()].map(({ status }) => status)).toEqual(['completed', 'completed']);
  });

  it('spends one model call on each turn', () => {
    const { all } = rehearse();
    expect(all.of('model.answered')).toHaveLength(all.of('turn.started').length);
  });

  it('routes models: strong for the lead, and for others only with a reason', () => {
    const members = [GUIDE.members[0], { ...GUIDE.members[1], strong: 'The details are hard.' }];
    const mission = rehearse({
      plan: { ...GUIDE, members },
      steps: {
        review: (asked) =>
          asked.task === 'basics' && asked.time === 1 ? verdict(asked, 'DRIFT', ['task']) : undefined,
        replan: () => replan({ strong: [{ member: 'ann', reason: 'It fell short.' }] }),
      },
    });
    const models = (type) => mission.all.of(type).map(({ name, model }) => `${name} ${model}`);
    expect(models('member.added')).toEqual(['lead strong', 'ann standard', 'bob strong', 'monitor standard']);
    expect(models('member.changed')).toEqual(['ann strong']);
  });

  it('shows a member each section once, and again when it changes', () => {
    const tasks = ['a', 'b', 'c'].map((name, at) => ({
      name,
      subject: name,
      owner: 'ann',
      after: at ? ['abc'[at - 1]] : [],
    }));
    const mission = rehearse({
      plan: { ...GUIDE, glossary: 'A term.', tasks },
      steps: {
        review: (asked) => (asked.task === 'b' && asked.time === 1 ? verdict(asked, 'DRIFT', ['glossary']) : undefined),
        replan: () => replan({ glossary: 'A better term.' }),
      },
    });
    const sections = mission.told('ann').flatMap((text) => shown(text, 'SMM'));
    expect(sections.map(({ section, version }) => `${section} ${version}`)).toEqual([
      'goal 1',
      'glossary 1',
      'glossary 2',
      'decisions 1',
    ]);
  });

  it('shows the SMM again to a member whose transcript was summed up', () => {
    const tasks = ['a', 'b', 'c'].map((name) => ({ name, subject: name, owner: 'ann' }));
    const task = ({ task, time }) => (task === 'a' ? [OVERFLOW, 'A summary.'][time - 1] : undefined);
    const mission = rehearse({ plan: { ...GUIDE, tasks }, steps: { task } });
    expect(mission.told('ann').map((text) => shown(text, 'SMM').length)).toEqual([1, 0, 1, 0, 0]);
  });

  it('gives an idle contributor the lowest-numbered task that is its own or nobody’s', () => {
    const tasks = ['a', 'b', 'c', 'd'].map((name) => ({
      name,
      subject: name,
      owner: name === 'a' ? 'bob' : undefined,
    }));
    const claims = rehearse({ plan: { ...GUIDE, tasks } }).all.of('task.claimed');
    expect(claims.slice(0, 2)).toEqual([
      { task: 2, agent: 'ann' },
      { task: 1, agent: 'bob' },
    ]);
    expect(claims.map(({ task }) => task).slice(2)).toEqual([3, 4]);
  });
});

describe('triage', () => {
  it('makes fanout a matter of helpers and a merge', () => {
    const files = [{ name: 'guide.md', text: '# Guide', tasks: ['details', 'basics'] }];
    const mission = rehearse({
      plan: side,
      triage: { interdependence: 'independent' },
      steps: { integrate: () => call('mission_deliver', { summary: 'Merged.', files }) },
    });
    expect(mission.result.status).toBe('done');
    expect([mission.all.of('ack.sent'), mission.all.of('mission.shutdown_requested')]).toEqual([[], []]);
    expect([mission.told('ann').length, mission.told('monitor').length]).toEqual([1, 0]);
    expect(finalFiles(mission.mission).get('guide.md')).toBe(
      '# Guide\n\nThe text of details.\n\nThe text of basics.\n',
    );
  });

  it('gives light no monitor, and one cross-check by the lead', () => {
    const mission = rehearse({ ...CODE, triage: { interdependence: 'low' } });
    expect(mission.verdicts).toEqual(['basics: OK by muster', 'details: OK by muster']);
    expect(mission.all.of('mission.judged')).toMatchObject([
      { by: 'lead', items: [{ item: expect.stringContaining('agree') }] },
    ]);
    expect(mission.result.status).toBe('done');
  });

  it('is overruled by a person beforehand, or until the plan is approved', () => {
    expect(phases(rehearse({ charter: { kind: 'marketing', mode: 'light' } }))[0]).toBe('plan');

    const mission = rehearse({ charter: { yes: false } });
    mission.ask('mission_overrule.requested', { kind: 'creative', mode: 'light' }).play();
    expect(mission.told('lead').at(-1)).toContain('The kind is creative and the mode is light');
    expect(mission.team.gates.size).toBe(1);
    mission.when(person.decides('allow'));
    expect(() => mission.ask('mission_overrule.requested', { mode: 'full' })).toThrow('the triage stands');
    expect(mission.play().mission).toMatchObject({
      kind: 'creative',
      mode: 'light',
      run: { result: { status: 'done' } },
    });
  });
});

describe('the plan', () => {
  it('waits at one gate with the clock stopped, and creates no member before that', () => {
    const mission = rehearse({ charter: { yes: false } });
    mission.when(after(30 * HOUR));
    expect([mission.mission.phase, ...mission.team.members.keys()]).toEqual(['plan', 'lead']);
    mission.when(person.decides('allow', { arguments: { ...GUIDE, tasks: GUIDE.tasks.slice(0, 1) } }));
    expect(mission.play().result).toMatchObject({ status: 'done', files: ['_workspace/final/basics.md'] });
    expect(mission.all.of('approval.requested')).toHaveLength(1);
  });

  it('is made again if it is denied with a reason, and ends the mission if there is none or nobody decides', () => {
    const mission = rehearse({ charter: { yes: false } });
    mission.when(person.decides('deny', { reason: 'Fewer members.' }));
    expect(mission.play().all.of('approval.requested')).toHaveLength(2);
    mission.when(person.decides('deny'));
    expect(mission.play().result).toMatchObject({ status: 'stopped', reason: 'The plan was denied.' });
    expect(new Rehearsal({ charter: { yes: false } }).play(undefined, true).result.reason).toContain('in time');
  });

  const task = (name, more) => ({ name, subject: name, ...more });
  it.each([
    ['wait for each other: a, b, a', { tasks: [task('a', { after: ['b'] }), task('b', { after: ['a'] })] }],
    ["no task's name", { tasks: [task('a', { after: ['z'] })] }],
    ['Contributors: ann, bob', { tasks: [task('a', { owner: 'monitor' })] }],
    ['not in "contracts"', { tasks: [task('a', { contracts: ['api'] })] }],
    ['only letters', { tasks: [task('../a')] }],
    ['twice', { tasks: [task('a'), task('A')] }],
    ['within the repository', { tasks: [task('a', { files: ['../x'] })] }],
    ['no wildcard', { tasks: [task('a', { files: ['src/*.js'] })] }],
    [
      'the group g',
      { tasks: [task('a', { group: 'g' }), task('b', { after: ['a'] }), task('c', { group: 'g', after: ['b'] })] },
    ],
    ['reserved', { members: [{ name: 'Monitor', role: 'x' }] }],
    ['needs a gate', { commands: [] }],
    ['is no host', { hosts: ['https://example.com'] }],
  ])('is refused before a person sees it: %s', (words, change) => {
    const mission = rehearse({ charter: { ...CODE.charter, yes: false }, plan: { ...CODE.plan, ...change } });
    expect(mission.refusals[0]).toContain(words);
    expect(mission.all.of('approval.requested')).toEqual([]);
  });

  it('goes back to the lead, and through the gate again, if the baseline cannot run its commands', () => {
    const guess = { ...CODE.plan, tasks: [task('guess')], commands: [{ name: 'lint', run: 'x', part_of_goal: false }] };
    const mission = new Rehearsal({
      charter: { ...CODE.charter, yes: false },
      steps: { plan: ({ time }) => call('mission_plan', time === 1 ? guess : CODE.plan) },
      errands: {
        'mission.baseline': ({ commands: [{ run }] }) =>
          run === 'x' ? { base: 'base', failures: [failing('lint', { missing: 'script' })] } : undefined,
      },
    });
    mission.play().when(person.decides('allow'));
    expect(mission.play().told('lead').at(-1)).toMatch(/does not exist.*lint broke/);
    mission.when(person.decides('allow'));
    expect(mission.play().result.status).toBe('done');
    expect([...mission.mission.named.keys()]).toEqual(['basics', 'details']);
    expect(mission.mission.notes).toEqual([expect.stringContaining('The plan went back to the lead')]);
  });

  it('raises the limits only with a person’s approval', () => {
    const plan = { ...GUIDE, limits: { turns: 1000, minutes: 600 } };
    expect(rehearse({ plan }).refusals[0]).toContain('cannot raise the limits');
    const mission = rehearse({ plan, charter: { yes: false } });
    mission.when(person.decides('allow'));
    expect(mission.mission.limits.turns).toBe(1000);
    expect(mission.mission.run.clock.left).toBe(600 * MINUTE);
  });
});

describe('closed loops', () => {
  it('asks for a new read-back after a correction', () => {
    const correct = ({ message, from, time }) =>
      time === 1 ? call('ack_verify', { message, from, correction: 'Only the basics.' }) : undefined;
    const mission = rehearse({ steps: { verify: correct } });
    expect(mission.all.of('ack.sent').filter(({ to, from }) => to === 'ann' && from === 'lead')).toHaveLength(2);
    expect(mission.result.status).toBe('done');
  });

  it('holds a result until its hand-off is verified, and sends it back if that was misunderstood', () => {
    let corrected = false;
    const verify = ({ agent, message }) =>
      agent === 'ann' && !corrected
        ? (corrected = call('ack_verify', { message, correction: 'No, in metres.' }))
        : undefined;
    const mission = rehearse({ steps: { verify } });
    expect(stages(mission, 'details').join(' ')).toMatch(/submitted waiting .* submitted review verified$/);
    expect(mission.told('bob').join()).toContain('misunderstood the hand-off: No, in metres.');
  });

  it('keeps the gate shut until the holder of the decision has answered a flag', () => {
    const dissent = call('flag_raise', { kind: 'DISSENT', topic: 'Order', text: 'The details should come first.' });
    const mission = rehearse({
      plan: { ...side, decision_rights: [{ topic: 'order', holder: 'ann' }] },
      steps: { task: (asked) => (asked.agent === 'bob' ? submit(asked, {}, dissent) : undefined) },
    });
    const at = (found) => mission.log.findIndex(found);
    expect(mission.all.of('mission.flag_answered')).toMatchObject([{ by: 'ann' }]);
    expect(at(({ type }) => type === 'mission.flag_answered')).toBeLessThan(at(({ data }) => data.phase === 'gate'));
    expect(allFiles(mission.team, mission.mission).get('SMM.md')).toContain(
      'DISSENT 1, from bob: The details should come first.',
    );
  });

  it('does not nudge one who waits for an answer, and has the lead reassess when a risk comes true', () => {
    const raise = [call('task_claim'), call('flag_raise', { kind: 'RISK', text: 'The source is gone.' })];
    const mission = rehearse({
      steps: { task: ({ task, time }) => (task === 'basics' && time === 1 ? raise : undefined) },
    });
    expect(mission.told('lead').join()).toContain('a risk has come true: The source is gone.');
    expect(mission.told('ann').join()).toContain('lead has answered your flag 1');
    expect(mission.result.status).toBe('done');
  });
});

describe('the person', () => {
  it('speaks to the lead, who has a whole turn to answer', () => {
    const mission = new Rehearsal().play(inPhase('kickoff')).ask('mission_say.requested', { text: 'Keep it short.' });
    const said = mission.all.of('wake.queued').find(({ instruction }) => instruction?.includes('The person says'));
    expect(mission.log[said.messages[0] - 1].data).toMatchObject({ author: 'user', text: 'Keep it short.' });
    expect(mission.play().all.of('mission.heard')).toEqual([{ messages: 1 }]);
    expect(() => mission.ask('mission_say.requested', { text: 'More.' })).toThrow('muster mission revise');
  });

  it('can cancel or reassign a task, but neither complete one nor write the SMM', () => {
    const mission = new Rehearsal().play(inPhase('work'));
    expect(() => mission.ask('task_update.requested', { id: 1, status: 'completed' })).toThrow(
      'a check completes them',
    );
    expect(() => mission.ask('task_create.requested', { subject: 'More' })).toThrow('muster mission say');
    expect(() => mission.ask('state_write.requested', { key: 'smm/goal', value: '' })).toThrow('Only the lead');
    expect(() => mission.ask('state_delete.requested', { key: 'smm/goal' })).toThrow('Only the lead');
    mission
      .ask('task_update.requested', { id: 1, owner: 'bob' })
      .ask('task_update.requested', { id: 2, status: 'cancelled' });
    expect(mission.play().all.of('mission.submitted')).toMatchObject([{ task: 'basics', by: 'bob' }]);
    expect(mission.result).toMatchObject({ status: 'done', files: ['_workspace/final/basics.md'] });
  });

  it.each([
    ['the mission', request('mission_stop.requested', {})],
    ['its team', person.stops()],
  ])('stops %s, and gets what there is', (_, stop) => {
    const mission = new Rehearsal().play(({ verdicts }) => verdicts.length);
    mission.when(stop);
    expect(mission.play().result).toMatchObject({ status: 'stopped', files: ['_workspace/final/basics.md'] });
    expect(mission.result.missing[0]).toBe('details: Write the details');
    expect(mission.team).toMatchObject({ members: new Map(), chains: new Map(), deadlines: [] });
  });

  it('pauses the clock with the team', () => {
    const mission = new Rehearsal().play(inPhase('work'));
    mission.when(person.pauses());
    mission.play().when(after(30 * HOUR), person.resumes());
    expect(mission.play().result.status).toBe('done');
  });
});

describe('reruns', () => {
  it('runs only the contributors concerned, with their earlier work and the feedback, and checks what follows again', () => {
    const mission = rehearse({
      steps: { revision: () => replan({ tasks: [{ name: 'basics', redo: 'Add an example.' }] }) },
    });
    mission.prompts.length = 0;
    const run = mission.when(request('mission_revise.requested', { feedback: 'Too dry.' }), () => mission.play());
    expect(run.of('member.added').map(({ name }) => name)).toEqual(['lead', 'ann', 'monitor']);
    expect(mission.told('ann').join()).toMatch(/The person: Too dry.*The lead: Add an example.*The text of basics/s);
    expect(run.of('mission.verdict').map(({ task }) => task)).toEqual(['basics', 'details']);
    expect(mission.mission.run).toMatchObject({ number: 2, result: { status: 'done' } });
  });

  it('finishes what a limit left undone', () => {
    const mission = rehearse({ ...CODE, limits: { turns: 11 }, steps: { revision: () => replan() } });
    expect(mission.result.status).toBe('partial');
    mission.mission.limits.turns = 300;
    expect(mission.ask('mission_revise.requested', { feedback: 'Go on.' }).play().result).toMatchObject({
      status: 'done',
      branch: 'crew-2',
    });
  });

  it('gives an ended mission a new goal, of which its members see nothing old', () => {
    const mission = rehearse({ plan: { ...GUIDE, glossary: 'An old term.' } });
    Object.assign(mission, { prompts: [], behave: new Rehearsal().behave });
    expect(mission.start({ goal: 'Another guide.' }).play().result.status).toBe('done');
    expect(mission.prompts.map(({ text }) => text).join()).not.toContain('An old term');
    expect(() => mission.start().start()).toThrow('still running');
  });
});

it('takes no step that the statechart does not allow', () => {
  const facts = { isRerun: false, isTriaged: true, isCode: false, unreadParts: 1, openWork: 1, activeMembers: 1 };
  for (const [phase, signal] of [
    ['kickoff', 'read_back'],
    ['work', 'finished'],
    ['work', 'integrated'],
    ['gate', 'passed'],
    ['shutdown', 'dissolved'],
  ])
    expect(nextPhase(phase, facts, signal)).toBe(phase);
  expect(nextPhase('shutdown', { ...facts, activeMembers: 0 }, 'dissolved')).toBe('delivery');
});
