import { known, Refusal, RUNTIME } from '#lib/rules';
import { fold, memberNameProblem } from '../../roster/names.js';
import type { Team, TeamDecision } from '../../team.js';
import { object, teamTool, text } from '../../tools/tool.js';
import type { Turn } from '../../turns/events.js';
import { announce, record, signal } from '../course.js';
import { dutiesOf, stepDone } from '../duties.js';
import type { Mission, Role, Seat, TaskSpec } from '../mission.js';
import { actorOf, forRoles } from '../seats.js';
import { bullets, decide, writeSection } from '../smm.js';
import { LEAD, MISSION_KINDS, MONITOR, SETUP, type Kind, type MissionLimits, type Phase } from '../vocabulary.js';
import { checkModel, checkTasks, refuse, requireNames, requirePaths } from './checks.js';
import { PLAN, type MemberPlan, type Plan } from './schemas.js';
import { defineTask, writeModel } from './writing.js';

const MODES = { independent: 'fanout', low: 'light', high: 'full' } as const;
const CROSS_CHECK = 'The parts agree with each other and with the shared mental model.';

/** Refuses a step that is out of order, and names the one that is due. */
export function requirePhase(team: Team, turn: Turn, ...phases: Phase[]): { m: Mission; seat: Seat } {
  const { m, seat } = actorOf(team, turn);
  if (phases.includes(m.phase)) return { m, seat };
  const [due] = dutiesOf(team, m, seat).flatMap((duty) => duty.lines().slice(0, 1));
  const next = due ?? 'You owe no step now. End your turn: you are woken when you do.';
  throw new Refusal('conflict', `The mission is in its ${m.phase} phase, so this is not the time for that. ${next}`);
}

export const missionTriage = teamTool<{ kind: Kind; interdependence: keyof typeof MODES; reason: string }>({
  name: 'mission_triage',
  toolset: 'mission',
  offered: forRoles('lead'),
  description: 'Name the kind of work, and how far its parts depend on each other.',
  parameters: object(['kind', 'interdependence', 'reason'], {
    kind: {
      type: 'string',
      enum: [...MISSION_KINDS],
      description: 'code is also for design that is kept in a repository.',
    },
    interdependence: { type: 'string', enum: Object.keys(MODES) },
    reason: text(undefined, 2000),
  }),
  run(d, turn, { kind, interdependence, reason }) {
    const { m, seat } = requirePhase(d.state, turn, 'triage');
    record(d, 'mission.triaged', { kind: m.kind ?? kind, mode: m.mode ?? MODES[interdependence], reason, by: LEAD });
    announce(d, `Triage: ${m.kind}, in ${m.mode} mode. ${reason}`);
    signal(d, 'triaged');
    return stepDone(d.state, m, seat, `The kind is ${m.kind}, and the mode ${m.mode}. You are woken to plan.`);
  },
});

function limitsOf({ limits, charter }: Mission, { limits: wanted = {} }: Plan): MissionLimits {
  const [turns, time] = [wanted.turns ?? limits.turns, wanted.minutes ? wanted.minutes * 60_000 : limits.time];
  if (charter.yes && (turns > limits.turns || time > limits.time))
    refuse('No person approves this plan, so it cannot raise the limits. Leave "limits" out.');
  return { ...limits, turns, time };
}

function checkPlan(m: Mission, plan: Plan): TaskSpec[] {
  const { members, rubric = [], commands = [], contracts = [], hosts = [] } = plan;
  const names = members.map(({ name }) => name);
  requireNames('member', names);
  const taken = names.find((name) => memberNameProblem(name) ?? [LEAD, MONITOR, RUNTIME].includes(fold(name)));
  if (taken !== undefined) refuse(`The name ${taken} is reserved. List only the contributors in "members".`);
  if (m.kind === 'code' && commands.length === 0)
    refuse('Code needs a gate. Give "commands" that build, test and lint it.');
  if (m.kind !== 'code' && rubric.length === 0) refuse('The gate needs a "rubric" to judge the result by.');
  if (m.kind !== 'code' && (commands.length > 0 || plan.setup))
    refuse(`The kind is ${m.kind}, and only code has "commands" and "setup".`);
  if (m.mode === 'full' && contracts.length === 0)
    refuse('In full mode the parts must fit, so write down in "contracts" what they agree on.');
  requireNames('command', [SETUP, ...commands.map(({ name }) => name)]);
  const odd = hosts.find((host) => !/^(\*|(\*\.)?[a-z\d.-]+)(:\d{1,5})?$/i.test(host));
  if (odd !== undefined) refuse(`${JSON.stringify(odd)} is no host. Give only its name, such as example.com.`);
  requirePaths(plan.protected ?? []);
  limitsOf(m, plan);
  checkModel(plan, names);
  return checkTasks(m, plan.tasks, names, plan);
}

function rolesOf({ kind, mode, charter }: Mission, plan: Plan, isMediated: boolean): Role[] {
  const basic = kind === 'code' ? ['files', 'terminal'] : charter.repo ? ['files'] : [];
  const equip = (more: string[] = []): string[] => [...new Set([...basic, ...more])];
  const roles = plan.members.map(({ name, role: description, tools, strong, trust, team_tools, remote }): Role => {
    const plain = isMediated || team_tools === false || undefined;
    return {
      name,
      role: 'contributor',
      description,
      tools: equip(tools),
      strong,
      trust,
      plain,
      remote: remote || undefined,
    };
  });
  if (mode !== 'full' && !(mode === 'mediated' && plan.monitor)) return roles;
  const description = 'Checks every task against the shared mental model, and judges the rubric.';
  const tools = equip(plan.monitor?.tools);
  return [...roles, { name: MONITOR, role: 'monitor', description, tools, strong: plan.monitor?.strong }];
}

function lacksTeamTools({ team_tools }: MemberPlan): boolean {
  return team_tools === false;
}

/** Makes the seats, the SMM and the tasks. For code that waits until the baseline shows that the commands can run. */
export function layDown(d: TeamDecision, m: Mission, plan: Plan): void {
  const { commands, rubric } = known(m.terms, 'plan');
  const isMediated = m.mode === 'mediated';
  if (!isMediated && plan.members.some(lacksTeamTools))
    record(d, 'mission.triaged', { mode: 'mediated', reason: 'A member cannot use the team tools.', by: LEAD });
  for (const role of rolesOf(m, plan, isMediated)) record(d, 'mission.cast', role);
  const gate = [...commands.map(({ name, run }) => `${name} passes: ${run}`), ...rubric];
  writeSection(d, 'goal', `${m.charter.goal}\n\nDone when: ${plan.done}\n\nThe gate:\n${bullets(gate)}`, LEAD);
  writeModel(d, plan);
  for (const decision of plan.decisions ?? []) decide(d, m, decision, LEAD);
  for (const spec of plan.tasks) defineTask(d, m, spec);
}

export const missionPlan = teamTool<Plan>({
  name: 'mission_plan',
  toolset: 'mission',
  offered: forRoles('lead'),
  description: 'Lay down the shared mental model, the members and the tasks. The work begins once it is approved.',
  parameters: PLAN,
  check: (team, turn, plan) => void checkPlan(requirePhase(team, turn, 'plan').m, plan),
  run(d, turn, plan) {
    const { m, seat } = requirePhase(d.state, turn, 'plan');
    const tasks = checkPlan(m, plan);
    const { setup, hosts = [] } = plan;
    // Everything fails in an empty repository, which must excuse nothing.
    const commands = (plan.commands ?? []).map((one) => ({
      ...one,
      part_of_goal: one.part_of_goal || !m.charter.repo,
    }));
    const isLight = m.mode === 'light' && !plan.members.some(lacksTeamTools);
    const rubric = [...(plan.rubric ?? []), ...(isLight ? [CROSS_CHECK] : [])];
    const terms = { rubric, setup, hosts, commands, protected: requirePaths(plan.protected ?? []) };
    const draft = { ...plan, tasks };
    record(d, 'mission.planned', { ...terms, limits: limitsOf(m, plan), draft: m.kind === 'code' ? draft : undefined });
    if (m.kind !== 'code') layDown(d, m, draft);
    signal(d, 'approved');
    return stepDone(d.state, m, seat, 'Taken. You are woken when a step is yours.');
  },
});
