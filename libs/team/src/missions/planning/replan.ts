import { excerpt, listed } from '#lib/json';
import { Refusal } from '#lib/rules';
import { memberOf } from '../../roster/members.js';
import { changeMember } from '../../roster/membership.js';
import type { Team, TeamDecision } from '../../team.js';
import { teamTool } from '../../tools/tool.js';
import { announce, record, signal, startJob } from '../course.js';
import { stepDone } from '../duties.js';
import { isPresent, workOf, type Concern, type Mission, type Seat, type TaskSpec } from '../mission.js';
import { NEEDS } from '../prompts/work.js';
import { findSeat, seatOf } from '../seat-events.js';
import { contributors, forRoles, profileOf } from '../seats.js';
import { contractSection, decide, findSection } from '../smm.js';
import { LEAD } from '../vocabulary.js';
import { isInHand } from '../work/board.js';
import { dropTask, move, reassign, reopen } from '../work/moves.js';
import { latestWorks, recheck } from '../work/verdicts.js';
import { checkModel, checkTasks, refuse } from './checks.js';
import { requirePhase } from './plan.js';
import { REPLAN, type Replan, type TaskChange } from './schemas.js';
import { defineTask, textsOf, writeModel } from './writing.js';

/** A change to one of these can make any finished task wrong. */
const BINDING = ['glossary', 'facts', 'style'];

/** A replan that has been checked, and what it would change. */
interface Draft {
  specs: TaskSpec[];
  sections: string[];
  does: Record<NonNullable<Concern['needs']>, boolean>;
}

function specsOf(m: Mission, changes: TaskChange[]): TaskSpec[] {
  return changes.flatMap(({ redo, drop, ...given }) => {
    const old = m.named.get(given.name)?.spec;
    const subject = given.subject ?? old?.subject;
    if (subject === undefined || (!old && drop))
      refuse(
        `There is no task ${JSON.stringify(given.name)}, and a new one needs a "subject". Tasks: ${listed(m.named.keys())}.`,
      );
    return old && Object.keys(given).length === 1 ? [] : { ...old, owner: undefined, ...given, subject };
  });
}

function draft(team: Team, m: Mission, replan: Replan): Draft {
  const { tasks = [], strong = [], contracts = [] } = replan;
  const owners = contributors(m).flatMap(({ name, status }) => (status === 'failed' ? [] : name));
  checkModel(replan, owners);
  const specs = checkTasks(m, specsOf(m, tasks), owners, replan);
  const stranger = strong.find(({ member }) => !findSeat(m, member));
  if (stranger) refuse(`No member ${JSON.stringify(stranger.member)}. Members: ${listed(m.seats.keys())}.`);
  const dropped = new Set(
    tasks.filter(({ drop, name }) => drop && workOf(m, name).stage !== 'dropped').map(({ name }) => name),
  );
  const merged = [...dropped].find((name) => workOf(m, name).stage === 'verified' || workOf(m, name).mergedDiff);
  if (merged !== undefined)
    refuse(`The work of ${merged} is part of the result already. To take it out, give it "redo" and say so.`);

  const sections = textsOf(replan).flatMap(([name, text]) =>
    text === (findSection(team, name)?.text ?? '') ? [] : name,
  );
  const work =
    tasks.some(({ name, redo }) => redo !== undefined || !m.named.has(name)) ||
    contracts.some(({ name }) => sections.includes(contractSection(name)) && m.resting.get(name)?.size);
  const change = work || sections.length + specs.length + dropped.size + strong.length > 0;
  return { specs, sections, does: { work, change, ownership: tasks.some(({ files }) => files) } };
}

function changeTasks(d: TeamDecision, m: Mission, specs: TaskSpec[], changes: TaskChange[]): void {
  for (const spec of specs) defineTask(d, m, spec);
  for (const { name, owner, redo, drop } of changes) {
    const work = workOf(m, name);
    if (drop) dropTask(d, work, 'The lead');
    else if (owner !== undefined && seatOf(m, owner) !== work.owner) reassign(d, work, owner);
    if (drop || redo === undefined) continue;
    const why = [
      m.run.feedback && m.phase === 'revision' && `The person: ${m.run.feedback}`,
      work.why,
      `The lead: ${redo}`,
    ];
    // Its owner keeps what it has in hand, and hears of this when it submits.
    const reason = excerpt(why.filter(Boolean).join('\n'), 30_000);
    if (isInHand(work)) record(d, 'mission.task_noted', { task: name, why: reason });
    else reopen(d, m, work, { why: reason });
  }
}

/** Takes *verified* from every task that rests on a contract whose version has risen. One in hand hears of it anyway. */
function shake(d: TeamDecision, m: Mission, sections: string[], { contracts = [] }: Replan): void {
  for (const { name } of contracts.filter((contract) => sections.includes(contractSection(contract.name)))) {
    const changed = `The contract ${name} has a new version. Bring the work in line with it.`;
    for (const work of m.resting.get(name) ?? []) {
      if (!work.result || isInHand(work) || work.stage === 'dropped') continue;
      reopen(d, m, work, { why: work.why === undefined ? changed : excerpt(`${changed}\n${work.why}`, 30_000) });
    }
  }
}

function raiseModel(d: TeamDecision, m: Mission, seat: Seat, strong: string): void {
  const { name, role, description, tools } = seat;
  record(d, 'mission.cast', { name, role, description, tools, strong });
  if (isPresent(seat)) changeMember(d, memberOf(d.state, name), profileOf(m, seat));
}

export const missionReplan = teamTool<Replan>({
  name: 'mission_replan',
  toolset: 'mission',
  offered: forRoles('lead'),
  description:
    'Reassess the plan, and change the shared mental model or the tasks. Whatever you leave out stays as it is.',
  parameters: REPLAN,
  run(d, turn, replan) {
    const { m, seat } = requirePhase(d.state, turn, 'revision', 'kickoff', 'work', 'gate', 'integration');
    const { specs, sections, does } = draft(d.state, m, replan);
    // A concern that came up during this turn has not been shown yet, and stays.
    const concerns = m.run.concerns.filter(({ id }) => seat.told.includes(`replan ${id}`));
    const unmet = concerns.find(
      ({ needs, task = '' }) => needs && !does[needs] && !replan.tasks?.some(({ name, drop }) => drop && name === task),
    );
    if (unmet?.needs) throw new Refusal('invalid', `Nothing was changed. ${NEEDS[unmet.needs]}`);
    if (m.phase === 'revision' && !does.work && m.counts.unsettled === 0)
      throw new Refusal('invalid', `Nothing was changed. ${NEEDS.work}`);

    const { reason, tasks = [], strong = [] } = replan;
    const changed = [...sections, ...(tasks.length > 0 ? ['task_map'] : []), ...(does.ownership ? ['ownership'] : [])];
    record(d, 'mission.replanned', { reason, concerns: concerns.length, changed });
    writeModel(d, replan);
    decide(d, m, reason, LEAD);
    changeTasks(d, m, specs, tasks);
    shake(d, m, sections, replan);
    for (const raised of strong) raiseModel(d, m, seatOf(m, raised.member), raised.reason);
    for (const work of concerns.flatMap(({ task = '' }) => m.named.get(task) ?? []))
      if (work.stage === 'held') move(d, work, 'waiting');
    const bindsAll = sections.some((name) => BINDING.includes(name));
    if (sections.length > 0) recheck(d, m, ['on_change', 'each_round'], bindsAll ? m.works.values() : latestWorks(m));

    const versions = changed.map(
      (name) => `${name}${sections.includes(name) ? ` (version ${findSection(d.state, name)?.version})` : ''}`,
    );
    announce(d, `${changed.length > 0 ? `The lead changed ${versions.join(', ')}` : 'The plan holds'}: ${reason}`);
    if (changed.length > 0) startJob(d, 'mission.write', { part: 'smm' });
    if (m.phase === 'revision') signal(d, 'replanned');
    return stepDone(d.state, m, seat, 'Done. Each member is shown what changed before its work counts.');
  },
});
