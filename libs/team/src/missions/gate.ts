import { listed } from '#lib/json';
import { known, Refusal } from '#lib/rules';
import type { TeamDecision } from '../team.js';
import { flag, id, object, teamTool, text } from '../tools/tool.js';
import { abandonJobs, announce, isRunning, newFolder, openWork, record, signal, startJob } from './course.js';
import { isJudging, stepDone } from './duties.js';
import { toolchainOf, type Jobs } from './jobs.js';
import { type CommandFailure, type Mission, type Work } from './mission.js';
import { requirePhase } from './planning/plan.js';
import { list } from './planning/schemas.js';
import { checkerOf, forRoles } from './seats.js';
import { failureText, isExcused } from './work/merges.js';
import { reopen } from './work/moves.js';
import { requireWork } from './work/submissions.js';
import { giveVerdict } from './work/verdicts.js';

/** Whatever opens during the gate or after it sends the mission back to work, and the gate is passed anew. */
export function backToWork(d: TeamDecision, m: Mission): boolean {
  if (openWork(m) === 0) return false;
  abandonJobs(d, ({ job }) => job === 'mission.gate');
  return signal(d, 'reopened');
}

export function keepGate(d: TeamDecision, m: Mission): void {
  if (backToWork(d, m) || isJudging(m)) return;
  if (m.kind !== 'code' || m.run.commandsPassed) return void signal(d, 'passed');
  if (isRunning(d.state, 'mission.gate')) return;
  const { head, base } = known(m.git, 'repository');
  startJob(d, 'mission.gate', { ...toolchainOf(m, newFolder(d, 'merged'), true), head, base });
}

/** A failure goes back to the tasks that last changed the files that it names, and failing that to the lead. */
export function takeGate(d: TeamDecision, m: Mission, folder: string, found: Jobs['mission.gate']['output']): void {
  const blocking = found.failures.filter((failure) => !isExcused(m, failure));
  const names = (failures: CommandFailure[]): string[] => failures.map(({ name }) => name);
  const { diffstat } = found;
  record(d, 'mission.gated', { folder, diffstat, failing: names(found.failures), blocking: names(blocking) });
  announce(d, blocking.length > 0 ? `The gate fails: ${listed(names(blocking))}.` : "The gate's commands pass.");

  const blamed = new Map<Work, CommandFailure[]>();
  for (const failure of blocking) {
    const works = new Set(
      failure.paths.flatMap((path) => m.touched.get(path) ?? []).filter(({ stage }) => stage !== 'dropped'),
    );
    for (const work of works) blamed.set(work, [...(blamed.get(work) ?? []), failure]);
    if (works.size === 0)
      record(d, 'mission.concerned', { text: `At the gate, ${failureText([failure])}`, needs: 'work' });
  }
  for (const [work, failures] of blamed)
    giveVerdict(d, m, work, {
      verdict: 'DRIFT',
      evidence: `At the gate, ${failureText(failures)}`,
      broken: names(failures),
    });
}

interface Finding {
  item: number;
  met: boolean;
  evidence: string;
  tasks?: string[];
}

export const missionJudge = teamTool<{ items: Finding[] }>({
  name: 'mission_judge',
  toolset: 'mission',
  offered: forRoles('monitor', 'lead'),
  description: 'At the gate, judge the whole result by each item of the rubric.',
  parameters: object(['items'], {
    items: list(
      object(['item', 'met', 'evidence'], {
        item: id('Its number.'),
        met: flag('The result meets it.'),
        evidence: text(undefined, 2000),
        tasks: list(text(), 100, 'If it is not met: the tasks that must change.'),
      }),
      50,
    ),
  }),
  run(d, turn, { items }) {
    const { m, seat } = requirePhase(d.state, turn, 'gate');
    if (!isJudging(m) || checkerOf(m) !== seat || !seat.told.includes(`judge ${m.entered}`) || openWork(m) > 0)
      throw new Refusal('conflict', 'The rubric is not yours to judge now. End your turn: you are woken when it is.');
    const findings = (m.terms?.rubric ?? []).map((item, at) => {
      const { met, evidence, tasks = [] } = items.find((given) => given.item === at + 1) ?? {};
      if (met === undefined || evidence === undefined)
        throw new Refusal('invalid', `Item ${at + 1} is missing. Call again with all items.`);
      const works = met ? [] : tasks.map((name) => requireWork(m, name)).filter(({ stage }) => stage !== 'dropped');
      if (!met && works.length === 0)
        throw new Refusal('invalid', `Item ${at + 1} is not met. Call again with the "tasks" that must change.`);
      return { item, met, evidence, works };
    });

    record(d, 'mission.judged', { by: seat.name, items: findings.map(({ works, ...finding }) => finding) });
    const unmet = findings.filter(({ met }) => !met);
    announce(d, `The rubric: ${findings.length - unmet.length} of ${findings.length} items are met.`);
    if (unmet.length === 0 || m.run.judged > 1) {
      signal(d, 'passed');
      return stepDone(d.state, m, seat, 'Recorded.');
    }
    for (const work of new Set(unmet.flatMap(({ works }) => works))) {
      const own = unmet.filter(({ works }) => works.includes(work));
      const why = own.map(({ item, evidence }) => `${item} is not met: ${evidence}`).join('\n');
      reopen(d, m, work, { why: `This is the last revision. ${why}` });
    }
    signal(d, 'reopened');
    return stepDone(d.state, m, seat, 'Recorded. Those tasks get one last revision.');
  },
});
