import { teamRules } from '../../decide.js';
import { request, Story } from '../../testing/index.js';
import { Scorer } from '../scorecard.js';
import { DEFAULT_MISSION_LIMITS } from '../vocabulary.js';
import { GUIDE, players } from './players.js';

/** What a script returns for a model call that fails for good, one that does not fit, and one that never comes back. */
export const FAIL = { name: 'fail' };
export const OVERFLOW = { name: 'overflow' };
export const HANG = { name: 'hang' };

/** Errands as they go when nothing is wrong. Git and commands are real in `test/missions-code.test.ts`. */
const SMOOTH = {
  'mission.open': ({ repo }) => (repo ? { base: 'base' } : {}),
  'mission.baseline': () => ({ base: 'base', failures: [] }),
  'mission.cut': () => ({}),
  'mission.collect': ({ task, attempt }) => ({ commit: `${task}${attempt}`, paths: [`${task}.js`], diff: '' }),
  'mission.merge': ({ head, changes }) => ({
    head: [head, ...changes.map(({ commit }) => commit)].join('+'),
    failures: [],
  }),
  'mission.gate': () => ({ failures: [], diffstat: '' }),
  'mission.score': (_, rehearsal) => rehearsal.scorecard,
  'mission.deliver': ({ branch }, { scorecard }) => ({ scorecard, ...(branch && { branch: branch.name }) }),
  'mission.write': () => null,
  'mission.write_last': () => null,
};

export const failing = (name, more = {}) => ({
  name,
  output: `${name} broke`,
  count: 1,
  signs: [name],
  paths: [],
  ...more,
});

/** A mission under the real rules, played by scripted members, with a clock that moves only when all else is still. */
export class Rehearsal extends Story {
  /** What each turn was opened with. */
  prompts = [];
  private hung = new Set();
  private opened = new Map();

  constructor({ plan = GUIDE, charter = {}, limits = {}, errands = {}, pick = () => 0, behave, ...script } = {}) {
    super();
    Object.assign(this, { errands, pick, behave: behave ?? players({ plan, ...script }) });
    const start = { name: 'crew', goal: 'Write a guide.', yes: true, playbook: [], notes: [] };
    this.start = (more = {}) =>
      this.ask('mission_start.requested', {
        ...start,
        limits: { ...DEFAULT_MISSION_LIMITS, ...limits },
        ...charter,
        ...more,
      });
    this.start();
  }

  get mission() {
    return this.team.mission.current;
  }

  get result() {
    return this.mission.run.result;
  }

  get scorecard() {
    const scorer = new Scorer();
    for (const event of this.log) scorer.add(event);
    return scorer.scorecard;
  }

  get verdicts() {
    return this.all.of('mission.verdict').map(({ task, verdict, by }) => `${task}: ${verdict} by ${by}`);
  }

  get refusals() {
    return this.all.of('tool.finished').flatMap(({ status, result }) => (status === 'error' ? result : []));
  }

  /** All that a member has been told at the start of its turns. */
  told(agent) {
    return this.prompts.filter((prompt) => prompt.agent === agent).map(({ text }) => text);
  }

  ask(type, data = {}) {
    this.when(request(type, data));
    return this;
  }

  /** Plays until the mission has ended or `until` holds. With `patient`, it does not stop to wait for a person. */
  play(until = () => false, patient = false) {
    for (let inputs = 0; this.mission.phase !== 'ended' && !until(this); inputs++) {
      if (inputs > 100_000) throw new Error('The mission does not end.');
      const turns = [...this.team.turns.values()].filter(({ call }) => call && !this.hung.has(call.id));
      const open = [...turns, ...this.team.errands.values()];
      const next = open[Math.floor(this.pick() * open.length)];
      if (next?.job) this.runErrand(next);
      else if (next) this.answer(next);
      else if (!patient && (this.team.gates.size > 0 || this.team.paused || this.mission.run.question)) break;
      else this.passTime();
    }
    return this;
  }

  /** No deadline is met on time: all of them pass at the end. */
  sleep(time) {
    this.now += time;
    while (teamRules.deadline(this.team)?.at <= this.now) this.passTime();
  }

  private passTime() {
    const due = teamRules.deadline(this.team);
    if (!due) throw new Error(`The mission is stuck in ${this.mission.phase}, with no deadline.`);
    this.now = Math.max(this.now, due.at);
    this.decide(due.input);
  }

  private runErrand({ id, job, input }) {
    const given = this.errands[job]?.(input, this) ?? SMOOTH[job](input, this);
    const outcome =
      given instanceof Error ? { status: 'error', result: given.message } : { status: 'ok', result: given };
    this.decide({ type: 'errand.returned', actor: 'runtime', data: { errand: id, ...outcome } });
  }

  private answer(turn) {
    const agent = turn.member.name;
    const events = turn.wakes.map((seq) => this.log[seq - 1].data);
    const wakes = events.map(({ reason = 'mention', from, about, message }) => ({
      reason,
      from,
      message: about ?? message,
    }));
    const text = events.flatMap(({ instruction }) => instruction ?? []).join('\n');
    if (!this.opened.has(turn.id)) this.opened.set(turn.id, this.prompts.push({ agent, text, wakes }));
    const given = [this.behave({ agent, step: turn.steps, wakes }, text, this)].flat();
    const of = { turn: turn.id, call: turn.call.id };
    if (given.includes(HANG)) return void this.hung.add(of.call);
    if (given.includes(OVERFLOW))
      return this.decide({ type: 'call.failed', actor: 'runtime', data: { ...of, kind: 'context_full', message: '' } });
    if (given.includes(FAIL))
      return this.decide({
        type: 'call.failed',
        actor: 'runtime',
        data: { ...of, kind: 'fatal', message: 'The provider said no.' },
      });
    const parts = given.map((part) =>
      typeof part === 'string'
        ? { type: 'text', text: part }
        : { type: 'tool', id: part.name, name: part.name, arguments: JSON.parse(JSON.stringify(part.args)) },
    );
    const usage = { input: 100, cached: 0, output: 10 };
    this.decide({
      type: 'model.answered',
      actor: `agent:${agent}`,
      data: { ...of, agent, model: 'test/model', parts, usage, request: '' },
    });
  }
}

export function rehearse(options) {
  return new Rehearsal(options).play();
}

/** The same two tasks as code. */
export const CODE = {
  charter: { kind: 'code', repo: '/repo' },
  plan: {
    ...GUIDE,
    rubric: undefined,
    commands: ['build', 'test'].map((name) => ({ name, run: `npm run ${name}`, part_of_goal: false })),
    tasks: GUIDE.tasks.map((task) => ({ ...task, files: [`${task.name}.js`] })),
  },
};

/** The first `times` merges of the task fail this command. */
export function breaking(name, times, task = 'basics') {
  let left = times;
  return {
    'mission.merge': ({ changes }) =>
      changes[0].task === task && left-- > 0 ? { head: 'bad', failures: [failing(name)] } : undefined,
  };
}
