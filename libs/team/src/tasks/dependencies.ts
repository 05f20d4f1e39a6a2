import type { Team } from '../team.js';
import { isSettled, type Task } from './events.js';

/** The tasks that this one still waits for. A cancelled task blocks nothing; a failed one does until it is redone. */
export function blockersOf(team: Team, task: Task): number[] {
  return task.blockedBy.filter((id) => {
    const blocker = team.tasks.byId.get(id);
    return blocker !== undefined && !isSettled(blocker.status);
  });
}

/** The cycle through `start` that the new dependencies would close, from `start` back to it. */
export function findCycle(team: Team, start: number, blockedBy: number[], blocks: number[]): number[] | undefined {
  if (blockedBy.length + blocks.length === 0) return undefined;
  const blocked = new Set(blocks);
  const reachedFrom = new Map<number, number>();
  const frontier = [start];
  for (const id of frontier) {
    const added = [...(id === start ? blockedBy : []), ...(blocked.has(id) ? [start] : [])];
    for (const next of [...(team.tasks.byId.get(id)?.blockedBy ?? []), ...added]) {
      if (next === start) {
        const path = [start];
        for (let at: number | undefined = id; at !== undefined; at = reachedFrom.get(at)) path.push(at);
        return path.reverse();
      }
      if (reachedFrom.has(next)) continue;
      reachedFrom.set(next, id);
      frontier.push(next);
    }
  }
  return undefined;
}
