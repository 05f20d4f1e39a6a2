import { findMember } from '../../roster/members.js';
import { placeOf } from '../../sorted.js';
import type { Team } from '../../team.js';
import { isSettled, numbered, type Mission, type Work } from '../mission.js';
import type { Stage } from '../vocabulary.js';

const IN_HAND: Stage[] = ['reserved', 'offered', 'working'];
const UNDER_WAY: Stage[] = [...IN_HAND, 'submitted', 'merging', 'review'];

export function isInHand({ stage }: Work): boolean {
  return IN_HAND.includes(stage);
}

function isUnderWay({ stage }: Work): boolean {
  return UNDER_WAY.includes(stage);
}

/** Changes a task, and keeps the lists and counts true that spare the rules a search through all tasks. */
export function refile(team: Team, m: Mission, work: Work, change: () => void): void {
  const wasSettled = isSettled(work);
  file(team, m, work, -1);
  change();
  file(team, m, work, 1);
  if (isSettled(work) === wasSettled) return;
  for (const id of work.dependents) reblock(team, m, numbered(m, id), work);
}

/** Tasks that are checked as one cannot wait for each other's check. */
export function reblock(team: Team, m: Mission, work: Work, by: Work): void {
  const blocks = !isSettled(by) && (by.spec.group === undefined || by.spec.group !== work.spec.group);
  if (blocks === work.blockers.has(by.id)) return;
  const change = (): void => void work.blockers[blocks ? 'add' : 'delete'](by.id);
  if (work.stage === 'waiting') refile(team, m, work, change);
  else change();
}

/** Enters the task where it belongs as it stands, or takes it out of there. */
export function file(team: Team, m: Mission, work: Work, sign: 1 | -1): void {
  const { stage, owner } = work;
  const edit = sign > 0 ? 'add' : 'delete';
  if (stage === 'verified') m.counts.verified += sign;
  if (isUnderWay(work)) m.counts.under_way += sign;
  if (!isSettled(work)) {
    m.counts.unsettled += sign;
    owner?.works[edit](work);
  }
  if (stage === 'submitted') m.submitted[edit](work);
  if (stage === 'review' || sign < 0) m.reviews[edit](work);
  if (stage === 'waiting' && work.blockers.size === 0) {
    if (!work.redo) m.cleared[edit](work);
    else queue(owner?.ready ?? m.pool, work, sign);
  }
  if (!owner || !isInHand(work)) return;
  owner.work = sign > 0 ? work : undefined;
  const [member, task] = [findMember(team, owner.name), team.tasks.byId.get(work.id)];
  if (member && task && sign > 0 && stage !== 'reserved') team.policy.board?.offers.set(member.id, task);
  else team.policy.board?.offers.delete(member?.id ?? 0);
}

function queue(line: Work[], work: Work, sign: 1 | -1): void {
  const at = placeOf(line, work, (a, b) => b.id - a.id);
  if (sign > 0) line.splice(at, 0, work);
  else line.splice(at, 1);
}

/** Enters the task under its group, contracts, files and dependencies, or takes it out. */
export function index(m: Mission, work: Work, edit: 'add' | 'delete'): void {
  const { group, contracts = [], files = [] } = work.spec;
  const under = (map: Map<string, Set<Work>>, key: string): void => {
    if (!map.has(key)) map.set(key, new Set());
    map.get(key)?.[edit](work);
  };
  if (group !== undefined) under(m.groups, group);
  for (const contract of contracts) under(m.resting, contract);
  for (const path of files) under(m.owners, path);
  for (const id of work.after) numbered(m, id).dependents[edit](work.id);
}
