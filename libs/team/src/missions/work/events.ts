import { known, type Evolvers, type Seq } from '#lib/rules';
import type { Team } from '../../team.js';
import {
  missionOf,
  numbered,
  workOf,
  type Claim,
  type Concern,
  type Flag,
  type Submission,
  type TaskSpec,
  type TaskVerdict,
  type Work,
  type Worktree,
} from '../mission.js';
import { findSeat, seatOf } from '../seat-events.js';
import { LEAD, TRUST_LEVELS, type Stage } from '../vocabulary.js';
import { file, index, reblock, refile } from './board.js';

export interface WorkEvents {
  /** A new task, or a change to one. Its owner changes by a move. */
  'mission.task_defined': TaskSpec & { id: number };
  /** With `redo`, whatever was under way for the task no longer counts. An `owner` of null is the pool. */
  'mission.task_moved': { task: string; stage: Stage; owner?: string | null; redo?: boolean; why?: string };
  /** Its owner, who has it in hand, must hear this before it can submit. */
  'mission.task_noted': { task: string; why: string };
  'mission.handed_off': { task: string; asks: Seq[] };
  'mission.worktree_cut': Worktree & { task: string };
  'mission.submitted': Submission & { task: string };
  'mission.collected': { task: string; commit: string; paths: string[]; diff: string };
  'mission.merged': { tasks: string[]; head: string; folder?: string; failing?: string[] };
  'mission.recheck_due': { task: string };
  'mission.verdict': TaskVerdict & { pass_on?: string; claims?: Claim[] };
  'mission.round_ended': { round: number; done: number; total: number; latest: string };
  'mission.stalled': { task: string; agent: string };
  'mission.backed_up': { task: string; from: string; to?: string };
  'mission.flagged': Flag;
  'mission.flag_answered': { flag: number; by: string; answer: string };
  'mission.contradicted': { by: string; topic: string; sides: Claim[] };
  'mission.decided': { text: string };
  /** What the rules need to know of a section whose text is in the team state. */
  'mission.ruled': { style?: [name: string, hard: boolean][]; rights?: [topic: string, holder: string][] };
  'mission.contracted': { contract: string; version: number };
  'mission.concerned': Omit<Concern, 'id'>;
  /** `concerns` is how many of the oldest it answers. */
  'mission.replanned': { reason: string; concerns: number; changed: string[] };
}

const MOST_UNHEARD = 5;

function named(team: Team, task: string): Work {
  return workOf(missionOf(team), task);
}

function newWork(id: number, spec: TaskSpec): Work {
  const links = { after: [], dependents: new Set<number>(), blockers: new Set<number>() };
  const counts = { version: 0, attempt: 0, queued: 0, checkedIn: 0, drifts: new Map<string, number>() };
  return { id, spec, owner: undefined, stage: 'waiting', redo: true, ...links, ...counts };
}

function tally(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

export const evolveWork: Evolvers<Team, WorkEvents> = {
  'mission.task_defined'(team, { id, ...spec }) {
    const m = missionOf(team);
    let work = m.works.get(id);
    if (work) {
      index(m, work, 'delete');
    } else {
      work = newWork(id, spec);
      if (spec.owner !== undefined) work.owner = seatOf(m, spec.owner);
      m.works.set(id, work);
      m.named.set(spec.name, work);
      file(team, m, work, 1);
    }
    Object.assign(work, { spec, after: (spec.after ?? []).map((name) => workOf(m, name).id) });
    work.version++;
    index(m, work, 'add');
    const { blockers } = work;
    if (work.stage === 'waiting') refile(team, m, work, () => blockers.clear());
    else blockers.clear();
    for (const other of work.after) reblock(team, m, work, numbered(m, other));
    for (const other of work.dependents) reblock(team, m, numbered(m, other), work);
  },
  'mission.task_moved'(team, { task, stage, owner, redo, why }, { seq }) {
    const m = missionOf(team);
    const work = workOf(m, task);
    refile(team, m, work, () => {
      work.stage = stage;
      work.redo = redo ?? work.redo;
      if (owner !== undefined) work.owner = owner === null ? undefined : seatOf(m, owner);
    });
    if (redo !== undefined) work.attempt++;
    if (redo) Object.assign(work, { why: why ?? work.why, version: work.version + 1 });
    if (redo || stage === 'dropped') work.worktree = undefined;
    if (stage === 'review') work.queued = seq;
    if (stage === 'verified' && work.owner) work.owner.latest = work;
  },
  'mission.task_noted'(team, { task, why }) {
    const work = named(team, task);
    Object.assign(work, { why, version: work.version + 1 });
  },
  'mission.handed_off'(team, { task, asks }) {
    named(team, task).loops = asks;
  },
  'mission.worktree_cut'(team, { task, ...worktree }) {
    named(team, task).worktree = worktree;
  },
  'mission.submitted'(team, { task, ...result }) {
    Object.assign(named(team, task), { result, why: undefined, resultIn: undefined });
  },
  'mission.collected'(team, { task, commit, paths, diff }) {
    const work = named(team, task);
    Object.assign(work, { change: { commit, paths }, diff: (work.mergedDiff ?? '') + diff, worktree: undefined });
  },
  'mission.merged'(team, { tasks, head, folder, failing }) {
    const m = missionOf(team);
    const git = known(m.git, 'repository');
    Object.assign(git, { head, merged: folder ?? git.merged });
    if (failing) m.failing = new Set(failing);
    for (const work of tasks.map((name) => workOf(m, name))) {
      for (const path of work.change?.paths ?? []) m.touched.set(path, work);
      Object.assign(work, { change: undefined, mergedDiff: work.diff });
    }
  },
  'mission.recheck_due'(team, { task }, { seq }) {
    missionOf(team).reviews.add(Object.assign(named(team, task), { queued: seq }));
  },
  'mission.verdict'(team, { pass_on, claims, ...verdict }) {
    const m = missionOf(team);
    const work = workOf(m, verdict.task);
    const author = findSeat(m, verdict.owner ?? '');
    m.verdicts.push(verdict);
    m.reviews.delete(work);
    Object.assign(work, { checkedIn: verdict.round, passOn: pass_on ?? work.passOn });
    work.resultIn ??= verdict.round;
    if (claims && work.result) work.result = { ...work.result, claims };
    for (const seat of [author, seatOf(m, LEAD)])
      if (seat && seat.name !== verdict.by) seat.unheard = [...seat.unheard, verdict].slice(-MOST_UNHEARD);
    if (verdict.verdict !== 'DRIFT') return;
    for (const key of verdict.broken) for (const counts of [work.drifts, m.drifts]) tally(counts, key);
    if (author) author.trust = TRUST_LEVELS[TRUST_LEVELS.indexOf(author.trust) + 1] ?? author.trust;
  },
  'mission.round_ended'(team) {
    const m = missionOf(team);
    m.rounds.push(m.verdicts.length);
  },
  'mission.stalled': () => undefined,
  'mission.backed_up': () => undefined,
  'mission.flagged'(team, raised) {
    const m = missionOf(team);
    const flag = { ...raised };
    m.flags.push(flag);
    m.openFlags.add(flag);
  },
  'mission.flag_answered'(team, { flag, by, answer }) {
    const m = missionOf(team);
    m.openFlags.delete(Object.assign(known(m.flags[flag - 1], 'flag'), { answer, holder: by }));
  },
  'mission.contradicted'(team, { topic, sides }) {
    missionOf(team).contradictions.push({ topic, sides });
  },
  'mission.decided'(team, { text }) {
    missionOf(team).decisions.push(text);
  },
  'mission.ruled'(team, { style, rights }) {
    const m = missionOf(team);
    if (style) m.style = new Map(style);
    if (rights) m.rights = new Map(rights);
  },
  'mission.contracted'(team, { contract }) {
    const { resting } = missionOf(team);
    if (!resting.has(contract)) resting.set(contract, new Set());
  },
  'mission.concerned'(team, concern, { seq }) {
    missionOf(team).run.concerns.push({ ...concern, id: seq });
  },
  'mission.replanned'(team, { concerns, changed }) {
    const m = missionOf(team);
    m.run.concerns.splice(0, concerns);
    if (changed.includes('task_map')) m.drawn.task_map++;
    if (changed.includes('ownership')) m.drawn.ownership++;
  },
};
