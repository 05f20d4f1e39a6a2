import { listed } from '#lib/json';
import { known } from '#lib/rules';
import type { TeamDecision } from '../../team.js';
import { isRunning, newFolder, record, startJob } from '../course.js';
import { toolchainOf, type Attempt, type Jobs } from '../jobs.js';
import { isSettled, workOf, type CommandFailure, type Mission, type Work } from '../mission.js';
import { checksEachTask } from '../seats.js';
import { move } from './moves.js';
import { hasOpenLoop } from './offers.js';
import { trespass } from './ownership.js';
import { giveVerdict, putUpForReview } from './verdicts.js';

type Merge = Jobs['mission.merge'];

/** The task that an errand was for, unless that attempt has been given up. */
export function stillAt(m: Mission, { task, attempt }: Attempt, stage: Work['stage']): Work | undefined {
  const work = workOf(m, task);
  return work.attempt === attempt && work.stage === stage ? work : undefined;
}

/** Passes on the tasks that were handed in and whose hand-offs are closed. Code is merged one task or group at a time. */
export function passOnSubmitted(d: TeamDecision, m: Mission): void {
  if (m.kind === 'code' && isRunning(d.state, 'mission.merge')) return;
  const isIn = (work: Work): boolean => work.stage === 'submitted' && !work.worktree && !hasOpenLoop(d.state, work);
  for (const work of m.submitted) {
    if (!isIn(work)) continue;
    if (m.kind !== 'code') {
      putUpForReview(d, m, work);
      continue;
    }
    const group = [...(m.groups.get(work.spec.group ?? '') ?? [work])].filter(hasChangesToCome);
    if (group.every(isIn)) return merge(d, m, group);
  }
}

function hasChangesToCome(work: Work): boolean {
  return !isSettled(work) && work.stage !== 'review' && (work.stage !== 'waiting' || work.redo);
}

function merge(d: TeamDecision, m: Mission, works: Work[]): void {
  for (const work of works) move(d, work, 'merging');
  const changes = works.map(({ spec, attempt, change }) => ({
    task: spec.name,
    attempt,
    commit: known(change, 'change').commit,
  }));
  const toolchain = toolchainOf(m, newFolder(d, 'merged'), checksEachTask(m));
  startJob(d, 'mission.merge', { ...toolchain, head: known(m.git, 'repository').head, changes });
}

export function takeChange(d: TeamDecision, m: Mission, work: Work, found: Jobs['mission.collect']['output']): void {
  const hadMarkers = work.worktree?.conflicts !== undefined || work.drifts.has('markers');
  record(d, 'mission.collected', { task: work.spec.name, ...found });
  if (hadMarkers && /^\+<{7} /m.test(found.diff)) {
    const evidence = 'Conflict markers are still there. Find them with: git grep -n "^<<<<<<< "';
    return giveVerdict(d, m, work, { verdict: 'DRIFT', evidence, broken: ['markers'] });
  }
  const refused = found.paths.flatMap((path) => trespass(m, work, path) ?? []);
  if (refused.length === 0) return;
  const evidence = `The merge was refused: ${listed(refused)}. Undo that with "git restore --staged --worktree --source=HEAD -- PATH" and submit again. If the change is needed, raise a flag.`;
  giveVerdict(d, m, work, { verdict: 'DRIFT', evidence, broken: ['ownership'] });
}

/** It failed in the same ways before the mission began, has ever since, and is no part of the goal. */
export function isExcused(m: Mission, { name, count, signs }: CommandFailure): boolean {
  const before = m.baseline?.get(name);
  if (!before || !m.failing.has(name) || isPartOfGoal(m, name)) return false;
  // One that names none of its old failures and still fails has broken down before it got to them.
  if (count > before.count || (count === 0 && before.count > 0)) return false;
  const known = new Set(before.signs);
  return signs.every((sign) => known.has(sign));
}

function isPartOfGoal({ terms }: Mission, name: string): boolean {
  return terms?.commands.find((command) => command.name === name)?.part_of_goal ?? true;
}

export function failureText(failures: CommandFailure[]): string {
  return failures.map(({ name, output }) => `${name} fails:\n${output}`).join('\n\n');
}

export function takeMerge(d: TeamDecision, m: Mission, input: Merge['input'], output: Merge['output']): void {
  const works = input.changes.flatMap((change) => stillAt(m, change, 'merging') ?? []);
  const tryAgain = (): void => works.forEach((work) => work.stage === 'merging' && move(d, work, 'submitted'));
  if (works.length < input.changes.length) return tryAgain();
  if ('conflict' in output) {
    const { task, paths } = output.conflict;
    const others = new Set(paths.flatMap((path) => m.touched.get(path)?.spec.name ?? []));
    const evidence = `A merge conflict in ${listed(paths)}${others.size > 0 ? `, which ${listed(others)} changed too` : ''}.`;
    giveVerdict(d, m, workOf(m, task), { verdict: 'DRIFT', evidence, broken: ['merge'] }, 'ownership');
    return tryAgain();
  }

  // A command that the goal is to make pass may go on failing until its last task is in.
  const isOld = (failure: CommandFailure): boolean =>
    isExcused(m, failure) || (isPartOfGoal(m, failure.name) && m.failing.has(failure.name));
  const fresh = output.failures.filter((failure) => !isOld(failure));
  if (fresh.length > 0) {
    const finding = { verdict: 'DRIFT', evidence: failureText(fresh), broken: fresh.map(({ name }) => name) } as const;
    return works.forEach((work) => giveVerdict(d, m, work, finding));
  }
  const checked = input.commands.length > 0 && {
    folder: input.folder,
    failing: output.failures.map(({ name }) => name),
  };
  record(d, 'mission.merged', { tasks: works.map(({ spec }) => spec.name), head: output.head, ...checked });
  for (const work of works) putUpForReview(d, m, work);
}
