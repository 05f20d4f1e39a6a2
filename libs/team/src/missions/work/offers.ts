import { excerpt } from '#lib/json';
import { known } from '#lib/rules';
import { memberOf } from '../../roster/members.js';
import type { Team, TeamDecision } from '../../team.js';
import { newFolder, record, startJob } from '../course.js';
import { toolchainOf } from '../jobs.js';
import { numbered, type Mission, type Seat, type Work } from '../mission.js';
import { handOffLine } from '../prompts/work.js';
import { seatOf } from '../seat-events.js';
import { askForAck, checksEachTask, isLoopOpen, place } from '../seats.js';
import { LEAD } from '../vocabulary.js';
import { move } from './moves.js';

/** How many of a task's dependencies are handed off. The rest are in its brief, or can be read. */
const MOST_HANDED = 20;

export function isFree(team: Team, seat: Seat): boolean {
  if (seat.status !== 'active' || seat.work) return false;
  const { turns, paused } = memberOf(team, seat.name);
  return turns.size === 0 && !paused;
}

export function hasOpenLoop(team: Team, { loops = [] }: Work): boolean {
  return loops.some((ask) => isLoopOpen(team, ask));
}

/** Sets the lowest-numbered ready task aside for an idle contributor, and offers it once all is prepared. */
export function offerWork(d: TeamDecision, m: Mission, seat: Seat): void {
  const [own, shared] = [seat.ready.at(-1), m.pool.at(-1)];
  const next = own && (!shared || own.id < shared.id) ? own : shared;
  if (next && isFree(d.state, seat)) reserve(d, m, seat, next);

  const { work } = seat;
  if (work?.stage !== 'reserved' || (m.kind === 'code' && !work.worktree)) return;
  if (!work.loops && checksEachTask(m)) handOff(d, m, seat, work);
  // One closing text cannot be both a restatement and a result.
  if (seat.plain && hasOpenLoop(d.state, work)) return;
  place(d, seat, work.worktree?.folder);
  if (!seat.plain && m.mode !== 'fanout') return move(d, work, 'offered');
  record(d, 'task.claimed', { task: work.id, agent: seat.name });
  move(d, work, 'working');
}

function reserve(d: TeamDecision, m: Mission, seat: Seat, work: Work): void {
  move(d, work, 'reserved', { owner: seat.name });
  if (m.kind !== 'code') return;
  const { spec, attempt, change } = work;
  const toolchain = toolchainOf(m, newFolder(d, `task-${work.id}`), false);
  const { head } = known(m.git, 'repository');
  startJob(d, 'mission.cut', { ...toolchain, task: spec.name, attempt, head, change: change?.commit });
}

/** Opens a closed loop with each other member whose work the task builds on. The lead stands in for one who cannot. */
function handOff(d: TeamDecision, m: Mission, seat: Seat, work: Work): void {
  const texts = new Map<Seat, string[]>();
  for (const { spec, result, passOn } of work.after.slice(0, MOST_HANDED).map((id) => numbered(m, id))) {
    if (!result || result.by === seat.name) continue;
    const author = seatOf(m, result.by);
    const sender = author.status === 'active' && m.mode !== 'mediated' ? author : seatOf(m, LEAD);
    const line = [`${spec.name}: ${excerpt(result.summary, 2000)}`, ...(passOn ? [passOn] : [])].join('\n');
    texts.set(sender, [...(texts.get(sender) ?? []), line]);
  }
  if (texts.size === 0) return;
  const asks = [...texts].map(([sender, lines]) => {
    const text = [`Hand-off to ${seat.name}, for ${work.spec.name}.`, ...lines].join('\n');
    return askForAck(d, sender, seat, text, (message) => [handOffLine(seat, message)]);
  });
  record(d, 'mission.handed_off', { task: work.spec.name, asks });
}
