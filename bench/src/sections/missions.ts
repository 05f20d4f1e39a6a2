import { join } from 'node:path';
import { Muster } from '../../../dist/libs/service/src/index.js';
import { MISSION_MODES, type Mode } from '../../../dist/libs/team/src/index.js';
import { freshProcess } from '../machine/fresh-process.js';
import { scratchFolder } from '../machine/programs.js';
import { missionModel } from '../muster/mission-model.js';
import { SECRET, TOKEN } from '../muster/relay.js';
import { medians, table, type Section } from '../section.js';
import type * as Self from './missions.js';

const MEMBERS = 10;
const TASKS = 200;

type Figures = Record<'time' | 'cpu' | 'calls' | 'events', number>;

/** From the request until the workspace is written. The model takes no time, so all of it is Muster's. */
export async function measure(mode: Mode, tasks: number): Promise<Figures> {
  using folder = scratchFolder();
  const model = missionModel(tasks, MEMBERS, mode === 'fanout');
  const muster = await Muster.open({
    ...{ store: { file: join(folder.path, 'muster.db') }, data: folder.path, secret: SECRET, token: TOKEN },
    ...{ env: { MUSTER_MODEL: 'mission/instant' }, providers: { mission: () => model } },
  });
  const [start, used] = [performance.now(), process.cpuUsage()];
  const limits = { turns: 100 * tasks + 1000 };
  const { team } = await muster.call('mission.start', {
    goal: 'Write a long text.',
    kind: 'document',
    mode,
    yes: true,
    limits,
  });
  const { status, progress, result, scorecard, seq } = await muster.call('mission.get', { team, wait: 300 });
  const [time, { user, system }] = [performance.now() - start, process.cpuUsage(used)];
  await muster.close();
  if (status !== 'done' || progress.done !== tasks || result?.files.length !== tasks)
    throw new Error(`The mission is ${status}, with ${progress.done} of ${tasks} tasks. ${result?.reason ?? ''}`);
  const calls = scorecard?.members.reduce((sum, { model_calls }) => sum + model_calls, 0) ?? NaN;
  return { time, cpu: (user + system) / 1000, calls, events: seq };
}

export const missions: Section = {
  title: `A mission of ${MEMBERS} contributors, on the embedded store`,
  async run({ repeats, scale }) {
    const tasks = Math.max(MEMBERS, Math.round(TASKS * scale));
    const runs = new Map<string, [Mode, number]>(MISSION_MODES.map((mode) => [mode, [mode, tasks]]));
    runs.set('full, ten times', ['full', 10 * tasks]);
    const results = await medians([...runs.keys()], repeats, async (name) => {
      await using run = freshProcess<typeof Self>(import.meta.url);
      return await run.call('measure', ...(runs.get(name) ?? ['full', tasks]));
    });
    const rows = results.map(([name, { time, cpu, events, calls }]) => {
      const [mode, count] = runs.get(name) ?? ['full', tasks];
      // One call for each task is the work itself.
      return [mode, count, time, cpu, events, calls - count, (calls - count) / count];
    });
    return table(['mode', 'tasks', 'time, ms', 'CPU, ms', 'events', 'coordination calls', 'per task'], rows);
  },
};
