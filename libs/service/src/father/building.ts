import {
  EdgeFile,
  fields,
  modelName,
  OfAgent,
  OfKey,
  OfTeam,
  RoutineFile,
  ScriptRule,
  teamFileProblems,
} from '#lib/api';
import { listed } from '#lib/json';
import { isRefusal } from '#lib/rules';
import { COMPOSER, FATHER, fold, DEFAULT_TEAM, type Problem } from '#lib/team';
import type { OutsideTool } from '#lib/tools';
import type { Parts } from '../parts.js';
import { composerTool } from './composer-tool.js';

const { Field, name, Optional, text } = fields;
const TOOLS = 'Toolsets or single tools from tool_list.';
const SKILLS = 'Skills from tool_list. To read them it needs "skills" among its tools.';
const APPROVE = 'Those of its tools that are to wait for a person each time.';

/** A plan is less than a team file: it can open no host, name no credential or endpoint, and raise no budget. */
class PlannedAgent {
  @Field(name, 'One short word for the role.') name!: string;
  @Optional(text({ max: 200 }), 'Its job in a few words.') title?: string;
  @Field(text({ min: 1, max: 2000 }), 'Tells colleagues when to turn to it.') description!: string;
  @Field(text({ min: 1, max: 20_000 }), 'Its standing instructions.') soul!: string;
  @Optional([name], TOOLS) tools?: string[];
  @Optional([name], SKILLS) skills?: string[];
  @Optional([name], APPROVE) approve?: string[];
  @Optional(modelName, 'Only if the person named one.') model?: string;
}

class TeamPlan {
  @Field(name, 'A name that no team has.') name!: string;
  @Field(text({ min: 1, max: 2000 }), 'What the team is for. Every member is told.') description!: string;
  @Field([PlannedAgent]) agents!: PlannedAgent[];
  @Optional(name, "Who gets a person's messages. Default: the first member.") entry?: string;
  @Optional([EdgeFile], 'Who may wake whom. Left out: everyone may wake everyone.') edges?: EdgeFile[];
  @Optional([RoutineFile], 'Only if the person wants something done on a schedule.') routines?: RoutineFile[];
  @Optional([ScriptRule]) script?: ScriptRule[];
}

class NewMember extends OfTeam {
  @Field(PlannedAgent) agent!: PlannedAgent;
  @Optional([EdgeFile], 'Edges to and from it. In a team that lists its edges, nobody can wake it without one.')
  edges?: EdgeFile[];
}

class Equipment extends OfAgent {
  @Optional([name], TOOLS) tools?: string[];
  @Optional([name], SKILLS) skills?: string[];
  @Optional([name], APPROVE) approve?: string[];
}

/** It takes no name, which could give an ended mission's workspace a new goal. */
class MissionGoal {
  @Field(text({ min: 1, max: 50_000 }), 'What must be true at the end, with all that the person said about it.')
  goal!: string;
}

function withWarnings(done: string, warnings: string[]): string {
  return [done, ...warnings.map((warning) => `Warning: ${warning}`)].join('\n');
}

function joined(old: string[] | undefined, more: string[] | undefined): string[] | undefined {
  return more?.length ? [...new Set([...(old ?? []), ...more])] : old;
}

/** The words in which a read says that what it asked for does not exist. */
function missing(error: unknown): string | undefined {
  return isRefusal(error, 'not_found') ? (error as Error).message : undefined;
}

/** The tools that change the account. `own` says whether a tool's name is one of Agent Father's. */
export function buildingTools(parts: Parts, own: (tool: string) => boolean): OutsideTool[] {
  /** The rules give these to no member whatever its profile says. This only tells the model so in good time. */
  const reserved = (path: Problem['path'], tools: string[] = []): Problem[] =>
    tools
      .filter((tool) => tool === COMPOSER || own(tool))
      .map((tool) => ({ path: [...path, 'tools'], message: `has "${tool}", which only Agent Father can have.` }));

  return [
    composerTool(parts, {
      name: 'team_create',
      description:
        'Create a new team with all its members, tools and edges, after one approval. It never changes a team that exists.',
      input: TeamPlan,
      hidden: ['script'],
      problems: (plan) => [
        ...(plan.agents.length === 0 ? [{ path: ['agents'], message: 'must not be empty.' }] : []),
        ...teamFileProblems(plan, parts.options.caps),
        ...plan.agents.flatMap(({ tools }, at) => reserved(['agents', at], tools)),
      ],
      obstacle: ({ name: team }, read) =>
        read('team.get', { team }).then(
          ({ name }) =>
            `There is already a team ${JSON.stringify(name)}. Look at it with team_read, or choose another name.`,
        ),
      async run(plan, { change }) {
        const { name, warnings } = await change('team.apply', { ...plan, only_new: true });
        const members = plan.agents.map((agent) => agent.name);
        const entry = plan.entry ?? members[0];
        return withWarnings(
          `Created the team ${name}: ${listed(members)}. A message in its chat goes to ${entry}.`,
          warnings,
        );
      },
    }),

    composerTool(parts, {
      name: 'team_agent_create',
      description:
        'Add one member to a team that exists, after approval. In the team "default" it is a bot of its own.',
      input: NewMember,
      problems: ({ agent }) => reserved(['agent'], agent.tools),
      obstacle: ({ team, agent }, read) =>
        read('team.get', { team }).then(({ name, members }) => {
          const namesake = members.find((member) => fold(member.name) === fold(agent.name));
          return namesake && `${name} already has a member named ${JSON.stringify(namesake.name)}.`;
        }, missing),
      async run({ team, agent: profile, edges }, { change }) {
        // What the person approved is all that it gets: no bundled skills, and no turn that nobody asked for.
        const added = await change('agent.create', { team, profile, edges, start: 'empty', introduce: false });
        return withWarnings(`Added ${added.agent} to ${added.team}.`, added.warnings);
      },
    }),

    composerTool(parts, {
      name: 'team_agent_equip',
      description: 'Give a member more tools or skills, after approval. It keeps those that it has.',
      input: Equipment,
      problems({ team, agent, tools = [], skills = [], approve = [] }) {
        if (fold(team) === DEFAULT_TEAM && fold(agent) === FATHER)
          return [{ path: ['agent'], message: 'is you. For work that needs a tool, use sub_spawn.' }];
        if (tools.length + skills.length + approve.length > 0) return reserved([], tools);
        return [{ path: [], message: 'names no tool and no skill.' }];
      },
      obstacle: ({ team, agent }, read) => read('agent.get', { team, agent }).then(() => undefined, missing),
      async run({ team, agent, ...more }, { read, change }) {
        const { profile: old } = await read('agent.get', { team, agent });
        const tools = joined(old.tools, more.tools);
        // Whoever has the toolset and lists no skills has them all, and must not lose any by being given one.
        const hasAll = old.skills === undefined && old.tools?.includes('skills');
        const skills = hasAll ? undefined : joined(old.skills, more.skills);
        const profile = { ...old, tools, skills, approve: joined(old.approve, more.approve) };
        const { warnings } = await change('agent.update', { team, agent, profile });
        return withWarnings(`Equipped ${old.name}. Its tools: ${listed(tools ?? [])}.`, warnings);
      },
    }),

    composerTool(parts, {
      name: 'team_key_delete',
      description: "Delete a key of a team's shared state, whoever wrote it, after approval.",
      input: OfKey,
      run: ({ team, key, thread }, { change }) =>
        change('state.delete', { team, key, thread }).then(() => `Deleted ${JSON.stringify(key)}.`),
    }),

    composerTool(parts, {
      name: 'mission_start',
      description:
        'Start a mission, after approval: a lead plans how to reach a goal, staffs a team for it, and has the result verified.',
      input: MissionGoal,
      async run({ goal }, { change }) {
        const { team, notes } = await change('mission.start', { goal });
        return [`Started the mission ${team}. Its lead will ask the person to approve a plan.`, ...notes].join('\n');
      },
    }),
  ];
}
