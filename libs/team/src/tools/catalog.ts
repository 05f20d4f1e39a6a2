import { ackSend, ackVerify } from '../asks/acks.js';
import { chatRead, chatSend } from '../chat/tools.js';
import { has, type Conversation } from '../conversations.js';
import { DELIVERY_TOOLS } from '../deliveries/tools.js';
import { HELPER_TOOLS } from '../helpers/tools.js';
import { MISSION_TOOLS } from '../missions/tools.js';
import { ROUTINE_TOOLS } from '../routines/tools.js';
import { SCREEN_TOOLS } from '../screens/tools.js';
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
  ...DELIVERY_TOOLS,
  ...ROUTINE_TOOLS,
  ...HELPER_TOOLS,
  ...MISSION_TOOLS,
  ...SCREEN_TOOLS,
];

export const TEAM_TOOLS: ReadonlyMap<string, TeamTool> = new Map(RULE_TOOLS.map((tool) => [tool.name, tool]));

/** Every tool that comes with Muster's rules, in the order in which a prompt lists them. */
export const BUILT_IN_TOOLS: readonly ToolSpec[] = [chatRead, ...RULE_TOOLS];

function names(list: string[] | undefined, tool: Pick<ToolSpec, 'name' | 'toolset'>): boolean {
  return list !== undefined && (list.includes(tool.name) || list.includes(tool.toolset));
}

/** The toolset of Agent Father's tools, which no other agent can be given. */
export const COMPOSER = 'composer';

/** The toolsets that reach no workspace, credential or other conversation. A peer gets no others unless it was given them. */
const SELF_CONTAINED = [...DEFAULT_TOOLSETS, 'skills'];

type Offer = Pick<ToolSpec, 'name' | 'toolset' | 'gated' | 'offered'>;

export function isEquipped(team: Team, member: Member, tool: Offer, conversation: Conversation = 'team'): boolean {
  const { profile } = member;
  if (names(profile.without, tool)) return false;
  if (!has(conversation, 'tools') && !SELF_CONTAINED.includes(tool.toolset)) return false;
  if (tool.offered) return tool.offered(team, member, conversation);
  if (tool.toolset === COMPOSER)
    return profile.father === true && (conversation === 'bot' || conversation === 'session');
  if (!DEFAULT_TOOLSETS.includes(tool.toolset)) return names(profile.tools, tool);
  if (tool.toolset === 'memory') return has(conversation, 'memory');
  return !isDefaultTeam(team) && has(conversation, tool.toolset === 'chat' ? 'chat' : 'shared');
}

export function needsApproval({ profile }: Member, tool: Offer): boolean {
  return tool.gated === true || names(profile.approve, tool);
}
