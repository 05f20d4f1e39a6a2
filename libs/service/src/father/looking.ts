import { fields, OfTeam, type TeamView } from '#lib/api';
import { excerpt } from '#lib/json';
import { DEFAULT_TEAM } from '#lib/team';
import type { OutsideTool } from '#lib/tools';
import type { Parts } from '../parts.js';
import { composerTool } from './composer-tool.js';

const { name, Optional, text } = fields;
const TEAMS_PER_PAGE = 25;
const LINE = 200;
const SOUL = 3000;

class TeamsAfter {
  @Optional(text({ max: 500 }), 'The "next" of the previous page.') after?: string;
}

class ForTeam {
  @Optional(name, 'A team that exists may have tools and skills of its own. Leave it out for a new team.')
  team?: string;
}

function line(about: string | undefined): string | undefined {
  return about && excerpt(about, LINE);
}

function outline({ name, description, members }: TeamView): object {
  return {
    name,
    description: line(description),
    members: members.map(({ name, title, description }) => ({ name, description: line(description ?? title) })),
  };
}

/** The tools that read the account. None of them shows a chat, a note, a state value, an endpoint or a credential. */
export function lookingTools(parts: Parts): OutsideTool[] {
  return [
    composerTool(parts, {
      name: 'team_list',
      description: "List the account's teams and bots, with what each member is for.",
      input: TeamsAfter,
      readOnly: true,
      async run({ after }, { read }) {
        const { items, next } = await read('team.list', { after, limit: TEAMS_PER_PAGE });
        // One team that cannot be read must not hide the others.
        const teams = items.map(({ name }) =>
          read('team.get', { team: name }).then(outline, (error: Error) => ({ name, problem: error.message })),
        );
        return { next: next ?? undefined, teams: await Promise.all(teams) };
      },
    }),

    composerTool(parts, {
      name: 'team_read',
      description: "Show one team: its members' souls and tools, its edges, its routines and its state keys.",
      input: OfTeam,
      readOnly: true,
      async run({ team }, { read }) {
        const { name, description, entry, edges, agents = [], routines } = await read('team.export', { team });
        const state = name === DEFAULT_TEAM ? undefined : await read('state.list', { team });
        return {
          name,
          description,
          entry,
          edges: edges ?? 'everyone may wake everyone',
          routines: routines?.map(({ name, agent, schedule }) => ({ name, agent, schedule })),
          state_keys: state?.items.map(({ key, thread }) => ({ key, thread })),
          agents: agents.map(({ name, description, soul, tools, skills, approve }) => ({
            name,
            description,
            tools,
            skills,
            approve,
            soul: soul && excerpt(soul, SOUL),
          })),
        };
      },
    }),

    composerTool(parts, {
      name: 'tool_list',
      description: 'List the tools and skills that members can be given.',
      input: ForTeam,
      readOnly: true,
      async run({ team = DEFAULT_TEAM }, { read }) {
        const { tools, skills } = await read('equipment.list', { team });
        const further = tools.filter((tool) => !tool.default);
        return {
          skills,
          tools: further.map(({ name, description, includes }) => ({ name, description: line(description), includes })),
        };
      },
    }),
  ];
}
