import { ackSend, ackVerify } from '../asks/acks.js';
import { chatRead, chatSend } from '../chat/tools.js';
import { memoryRead, memoryWrite } from '../memory/tools.js';
import { isDefaultTeam } from '../roster/members.js';
import { stateDelete, stateRead, stateWrite } from '../state/tools.js';
import { taskClaim, taskCreate, taskList, taskUpdate } from '../tasks/tools.js';
import type { Member, Team } from '../team.js';
import { DEFAULT_TOOLSETS, type TeamTool, type ToolSpec } from './tool.js';

const RULE_TOOLS = [
  ...[chatSend, ackSend, ackVerify],
  ...[stateRead, stateWrite, stateDelete],
  ...[taskCreate, taskList, taskClaim, taskUpdate],
  ...[memoryRead, memoryWrite],
];

export const TEAM_TOOLS: ReadonlyMap<string, TeamTool> = new Map(RULE_TOOLS.map((tool) => [tool.name, tool]));

/** Every tool that comes with Muster's rules, in the order in which a prompt lists them. */
export const BUILT_IN_TOOLS: readonly ToolSpec[] = [chatRead, ...RULE_TOOLS];

function names(list: string[] | undefined, tool: Pick<ToolSpec, 'name' | 'toolset'>): boolean {
  return list !== undefined && (list.includes(tool.name) || list.includes(tool.toolset));
}

export function isEquipped(team: Team, { profile }: Member, tool: Pick<ToolSpec, 'name' | 'toolset'>): boolean {
  if (names(profile.without, tool)) return false;
  if (!DEFAULT_TOOLSETS.includes(tool.toolset)) return names(profile.tools, tool);
  return tool.toolset === 'memory' || !isDefaultTeam(team);
}

export function needsApproval({ profile }: Member, tool: Pick<ToolSpec, 'name' | 'toolset'>): boolean {
  return names(profile.approve, tool);
}
