import { scopeOf } from '#lib/agent';
import type { equipmentOperations, ToolsetLine } from '#lib/api';
import { BUILT_IN_TOOLS, COMPOSER, DEFAULT_TOOLSETS, type Member } from '#lib/team';
import { skillsOf } from '../workbench/skills/skills.js';
import type { Handlers } from './context.js';

/** Any other toolset is described by its tools. */
const ABOUT = new Map([
  ['chat', "Read the team's chat, write in it and wake colleagues."],
  ['state', 'Keys and values that all members share.'],
  ['tasks', "Create, claim and finish the team's tasks."],
  ['memory', 'Private notes that last across conversations.'],
  ['skills', 'Read its skills when it needs them.'],
  ['web', 'Search the web and read pages.'],
  ['files', "Read, search and write the files of the team's workspace."],
  ['terminal', 'Run commands in the sandbox, on the workspace.'],
  ['computer', 'Use a browser and a desktop.'],
  ['routines', 'Put prompts for itself on a schedule, with approval.'],
]);

export const equipmentHandlers: Handlers<typeof equipmentOperations> = {
  async 'equipment.list'(_, team) {
    const settings = await team.read((state) => state.settings);
    // Tools are made for a member. This one names no MCP server, so that none is started for a look.
    const profile = { name: '', tools: [...ABOUT.keys(), ...(settings.http ?? []).map(({ name }) => name)] };
    const scope = scopeOf(team.host, { id: 0, name: '', key: '', profile } as Member);
    const tools = [
      ...BUILT_IN_TOOLS.filter((tool) => !tool.offered || ABOUT.has(tool.toolset)),
      ...(await team.parts.toolbox(scope)),
    ];

    const toolsets = new Map<string, ToolsetLine>();
    for (const { name, toolset = name, description } of tools) {
      const { includes = [], description: earlier } = toolsets.get(toolset) ?? {};
      toolsets.set(toolset, {
        name: toolset,
        description: ABOUT.get(toolset) ?? (earlier ? `${earlier}\n${description}` : description),
        default: DEFAULT_TOOLSETS.includes(toolset),
        includes: [...includes, name],
      });
    }
    toolsets.delete(COMPOSER);
    const servers = team.parts.features.connectors.servers.of(scope.account, settings);
    return {
      tools: [
        ...toolsets.values(),
        ...servers.map(({ name }) => ({ name, description: 'An MCP server.', default: false, includes: [] })),
      ],
      skills: skillsOf({ settings }).map(({ name, description }) => ({ name, description })),
    };
  },
};
