import { digest, SHARED, type Blob } from '#lib/log';
import type { ToolDefinition } from '#lib/models';
import {
  BUILT_IN_TOOLS,
  DEFAULT_TEAM,
  edgeLabel,
  fold,
  has,
  isEquipped,
  type Conversation,
  type Member,
  type Team,
} from '#lib/team';
import { traitsOf, type Tool } from '#lib/tools';
import { fatherBriefing } from './father.js';
import { messagingBriefing } from './messaging.js';
import { peerBriefing } from './peers.js';
import { roomBriefing } from './rooms.js';
import { PROTOCOLS } from './protocol.js';

/** The part of a request that comes before the transcript. It changes only when the team or its tools are edited. */
export interface Front {
  system: string;
  tools: readonly ToolDefinition[];
  outside: Map<string, Tool>;
  /** The protocol, the member's profile and the tool definitions, from which all of the above can be rebuilt. */
  blobs: Blob[];
  digests: string[];
  bytes: number;
}

interface Kit {
  tools: readonly ToolDefinition[];
  blob: Blob;
}

const DIGEST_LENGTH = 22;
const BRIEFINGS = [fatherBriefing, messagingBriefing, roomBriefing, peerBriefing];

/** A blob holds JSON, so that it can hold any text. */
function blobOf(owner: string, value: unknown): Blob {
  const content = JSON.stringify(value);
  return { owner, digest: digest(content).slice(0, DIGEST_LENGTH), content };
}

const PROTOCOL_BLOBS = new Map(Object.values(PROTOCOLS).map((protocol) => [protocol, blobOf(SHARED, protocol)]));
/** Most agents have only built-in tools, and the same ones, so they share the definitions. */
const builtInKits = new Map<string, Kit>();

export function systemOf(protocol: string, profile: string): string {
  return `${protocol}\n\n${profile}`;
}

/** What a call logs of its request: enough to prove that a rebuilt request is the one that was sent. */
export function requestDigest(front: string[], transcript: string): string {
  return digest(front.join() + transcript).slice(0, DIGEST_LENGTH);
}

export function frontOf(
  stream: string,
  team: Team,
  member: Member,
  toolbox: readonly Tool[],
  conversation: Conversation,
): Front {
  const outside = toolbox.filter((tool) =>
    isEquipped(team, member, { name: tool.name, ...traitsOf(tool) }, conversation),
  );
  const equipped = [...BUILT_IN_TOOLS.filter((tool) => isEquipped(team, member, tool, conversation)), ...outside];
  const { tools, blob } = outside.length > 0 ? kitOf(stream, equipped) : builtInKit(equipped);
  const briefings = BRIEFINGS.flatMap((briefing) => briefing(team, member, conversation) ?? []);
  const profile = [profileOf(team, member, conversation), ...briefings].join('\n\n');
  const protocol = PROTOCOLS[conversation];
  const blobs = [PROTOCOL_BLOBS.get(protocol) as Blob, blobOf(stream, profile), blob];
  return {
    system: systemOf(protocol, profile),
    tools,
    outside: new Map(outside.map((tool) => [tool.name, tool])),
    blobs,
    digests: blobs.map((one) => one.digest),
    bytes: blobs.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0),
  };
}

function kitOf(owner: string, equipped: ToolDefinition[]): Kit {
  const tools = equipped.map(({ name, description, parameters }) => ({ name, description, parameters }));
  return { tools, blob: blobOf(owner, tools) };
}

function builtInKit(equipped: ToolDefinition[]): Kit {
  const names = equipped.map((tool) => tool.name).join();
  const kit = builtInKits.get(names) ?? kitOf(SHARED, equipped);
  builtInKits.set(names, kit);
  return kit;
}

function profileOf(team: Team, member: Member, conversation: Conversation): string {
  const { title, description: role, soul } = member.profile;
  const { name, description } = team.settings;
  const inTeam = fold(name) !== DEFAULT_TEAM && has(conversation, 'shared');
  return [
    `# You\nYou are ${member.name}${title ? ` (${title})` : ''}${inTeam ? `, in the team ${name}` : ''}.`,
    inTeam && description && `The team: ${description}`,
    role && `Your role: ${role}`,
    ...(has(conversation, 'chat') ? colleagueLines(team, member) : []),
    soul && `\n# Your instructions\n${soul}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function colleagueLines(team: Team, member: Member): string[] {
  const colleagues = [...team.members.values()].filter((other) => other !== member);
  if (colleagues.length === 0) return ['\nYou have no colleagues.'];
  return ['\n# Your colleagues', ...colleagues.map((other) => colleagueLine(team, member, other))];
}

function colleagueLine(team: Team, member: Member, other: Member): string {
  const label = edgeLabel(team, member, other);
  const edge = label === undefined ? ' (you can only answer them)' : label && ` (wake for: ${label})`;
  return `- ${other.name}${edge}${other.profile.description ? `: ${other.profile.description}` : ''}`;
}
