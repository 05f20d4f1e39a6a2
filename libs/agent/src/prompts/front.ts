import { digest, SHARED, type Blob } from '#lib/log';
import type { ToolDefinition } from '#lib/models';
import { BUILT_IN_TOOLS, edgeLabel, isEquipped, type Conversation, type Member, type Team } from '#lib/team';
import { traitsOf, type Tool } from '#lib/tools';
import { messagingBriefing } from './messaging.js';
import { peerBriefing } from './peers.js';
import { roomBriefing } from './rooms.js';
import { PROTOCOL } from './protocol.js';

/** The part of a request that comes before the transcript. It changes only when the team or its tools are edited. */
export interface Front {
  system: string;
  tools: ToolDefinition[];
  outside: Map<string, Tool>;
  /** The protocol, the member's profile and the tool definitions, from which all of the above can be rebuilt. */
  blobs: Blob[];
  digests: string[];
  bytes: number;
}

const DIGEST_LENGTH = 22;
const BRIEFINGS = [messagingBriefing, roomBriefing, peerBriefing];

/** A blob holds JSON, so that it can hold any text. */
function blobOf(owner: string, value: unknown): Blob {
  const content = JSON.stringify(value);
  return { owner, digest: digest(content).slice(0, DIGEST_LENGTH), content };
}

const PROTOCOL_BLOB = blobOf(SHARED, PROTOCOL);
const builtInBlobs = new Map<string, Blob>();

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
  const tools = equipped.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const briefings = BRIEFINGS.flatMap((briefing) => briefing(team, member, conversation) ?? []);
  const profile = [profileOf(team, member), ...briefings].join('\n\n');
  const blobs = [
    PROTOCOL_BLOB,
    blobOf(stream, profile),
    outside.length > 0 ? blobOf(stream, tools) : builtInBlob(tools),
  ];
  return {
    system: systemOf(PROTOCOL, profile),
    tools,
    outside: new Map(outside.map((tool) => [tool.name, tool])),
    blobs,
    digests: blobs.map((blob) => blob.digest),
    bytes: blobs.reduce((sum, blob) => sum + Buffer.byteLength(blob.content), 0),
  };
}

function builtInBlob(tools: ToolDefinition[]): Blob {
  const names = tools.map((tool) => tool.name).join();
  const blob = builtInBlobs.get(names) ?? blobOf(SHARED, tools);
  builtInBlobs.set(names, blob);
  return blob;
}

function profileOf(team: Team, member: Member): string {
  const { name, description } = team.settings;
  const colleagues = [...team.members.values()].filter((other) => other !== member);
  return [
    `# You\nYou are ${member.name}, in the team ${name}.`,
    description && `The team: ${description}`,
    member.profile.description && `Your role: ${member.profile.description}`,
    colleagues.length > 0 ? '\n# Your colleagues' : '\nYou have no colleagues.',
    ...colleagues.map((other) => colleagueLine(team, member, other)),
    member.profile.soul && `\n# Your instructions\n${member.profile.soul}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function colleagueLine(team: Team, member: Member, other: Member): string {
  const label = edgeLabel(team, member, other);
  const edge = label === undefined ? ' (you can only answer them)' : label && ` (wake for: ${label})`;
  return `- ${other.name}${edge}${other.profile.description ? `: ${other.profile.description}` : ''}`;
}
