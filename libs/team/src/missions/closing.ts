import { ACCOUNT } from '#lib/account';
import { Refusal } from '#lib/rules';
import type { TeamDecision } from '../team.js';
import { object, teamTool, text } from '../tools/tool.js';
import { note, openWork, record, signal } from './course.js';
import { owesFarewell, stepDone } from './duties.js';
import { dismissAll } from './halting.js';
import { type Debrief, type FinalFile, type Mission, type Seat } from './mission.js';
import { refuse, requireNames } from './planning/checks.js';
import { requirePhase } from './planning/plan.js';
import { list } from './planning/schemas.js';
import { forRoles } from './seats.js';
import { requireWork } from './work/submissions.js';

export const missionDeliver = teamTool<{ summary: string; files?: FinalFile[] }>({
  name: 'mission_deliver',
  toolset: 'mission',
  offered: forRoles('lead'),
  description: 'After the gate, put the result together for the person.',
  parameters: object(['summary'], {
    summary: text(undefined, 10_000),
    files: list(
      object(['name'], {
        name: text('Such as report.md.', 64),
        text: text('It comes first.', 200_000),
        tasks: list(text(), 5000, 'The tasks whose texts follow, in this order.'),
      }),
      100,
      "Leave out to deliver each task's text as a file of its own.",
    ),
  }),
  run(d, turn, { summary, files: given = [] }) {
    const { m, seat } = requirePhase(d.state, turn, 'integration');
    if (openWork(m) > 0)
      throw new Refusal('conflict', 'Work has been opened again, so the gate comes first. End your turn.');
    requireNames('file', ['result.diff', ...given.map(({ name }) => name)]);
    const files = given.map((file) => {
      const works = (file.tasks ?? []).map((name) => requireWork(m, name));
      const unfit = works.find(({ stage }) => stage !== 'verified');
      if (unfit) refuse(`${unfit.spec.name} is ${unfit.stage}, and no part of the result.`);
      if (works.length === 0 && file.text === undefined)
        refuse(`${file.name} would be empty. Give it "text" or "tasks".`);
      return { ...file, tasks: works.map(({ spec }) => spec.name) };
    });
    record(d, 'mission.integrated', { summary, files: files.length > 0 ? files : undefined });
    signal(d, 'integrated');
    return stepDone(d.state, m, seat, 'Taken. You are woken for the debrief.');
  },
});

export const missionGiveUp = teamTool<{ reason: string }>({
  name: 'mission_give_up',
  toolset: 'mission',
  offered: forRoles('lead'),
  description: 'End the mission because its goal cannot be reached. What there is so far is delivered.',
  parameters: object(['reason'], {
    reason: text('For the person: what stands in the way, and what would help.', 4000),
  }),
  run(d, turn, { reason }) {
    requirePhase(d.state, turn, 'triage', 'plan', 'revision', 'kickoff', 'work', 'gate', 'integration');
    record(d, 'mission.halted', { ending: 'partial', reason: `The lead gave up: ${reason}` });
    return { result: 'The mission ends.', ends_turn: true };
  },
});

export const missionDebrief = teamTool<Omit<Debrief, 'lessons'> & { lessons?: string[] }>({
  name: 'mission_debrief',
  toolset: 'mission',
  offered: forRoles('lead'),
  description: 'Answer the four questions of the debrief.',
  parameters: object(['goal', 'happened', 'why', 'keep_or_change'], {
    goal: text('What was the goal?', 4000),
    happened: text('What happened?', 4000),
    why: text('Why the difference?', 4000),
    keep_or_change: text('What should be kept, and what changed?', 4000),
    lessons: list(text(undefined, 1000), 5, "Proposed for the account's playbook, which later leads read."),
  }),
  run(d, turn, { lessons: own = [], ...answers }) {
    const { m } = requirePhase(d.state, turn, 'debrief');
    if (!m.run.scorecard) throw new Refusal('conflict', 'End your turn: you are woken with the scorecard.');
    const repeated = [...m.drifts].filter(([, times]) => times > 1).slice(0, 5);
    const lessons = [
      ...own,
      ...repeated.map(
        ([key, times]) =>
          `In ${m.kind} work, "${key}" was broken ${times} times. Make it plainer in the plan, and check it sooner.`,
      ),
    ];
    record(d, 'mission.debriefed', { ...answers, lessons });
    if (lessons.length > 0)
      record(d, 'letter.sent', {
        to: ACCOUNT,
        body: { type: 'propose_lessons', mission: d.state.settings.name, lessons },
      });
    signal(d, 'debriefed', d.now + m.limits.shutdown);
    for (const seat of m.seats.values())
      if (owesFarewell(m, seat)) record(d, 'mission.shutdown_requested', { agent: seat.name });
    return { result: 'Thank you.', ends_turn: true };
  },
});

export function agree(d: TeamDecision, seat: Seat, said: string | undefined): void {
  record(d, 'mission.shutdown_answered', { agent: seat.name, note: said });
}

export const shutdownResponse = teamTool<{ note?: string }>({
  name: 'shutdown_response',
  toolset: 'mission',
  offered: forRoles('contributor', 'monitor'),
  description: 'Answer a shutdown_request.',
  parameters: object([], { note: text('Only what the person should still know.', 1000) }),
  run(d, turn, { note: said }) {
    const { seat } = requirePhase(d.state, turn, 'shutdown');
    agree(d, seat, said);
    if (said !== undefined) note(d, `${seat.name} adds: ${said}`);
    return { result: 'Goodbye.', ends_turn: true };
  },
});

/** All leave together: each one who left earlier would change the others' prompts, and void the provider's cache. */
export function keepShutdown(d: TeamDecision, m: Mission): void {
  if (![...m.seats.values()].some((seat) => owesFarewell(m, seat))) endShutdown(d, m);
}

export function endShutdown(d: TeamDecision, m: Mission): void {
  for (const seat of m.seats.values())
    if (owesFarewell(m, seat)) note(d, `${seat.name} did not answer the shutdown request, and was stopped.`);
  dismissAll(d, m, 'The mission is over.');
  signal(d, 'dissolved');
}
