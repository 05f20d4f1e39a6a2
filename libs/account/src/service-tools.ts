import { canonicalJson, listed, type JsonObject } from '#lib/json';
import { known, Refusal, type Decision, type Evolvers, type Seq, type StreamState } from '#lib/rules';

/** A tool that another program carries out. */
export interface ToolOffer {
  name: string;
  description: string;
  parameters: JsonObject;
  repeatable?: boolean;
  /** In milliseconds. */
  timeout?: number;
  /** For the tool of an MCP server, whose `name` is then qualified by its team. */
  server?: OfferingServer;
}

export interface OfferingServer {
  /** Qualified by its team. */
  name: string;
  /** Of its definition: the same tool of another program or address is not the one that a person allowed. */
  digest: string;
}

export interface ServiceTool extends ToolOffer {
  /** The event that gave it its current definition. */
  version: Seq;
  /** A person has allowed it for good, so its calls need no approval. */
  trusted: boolean;
}

export interface ToolInputs {
  'tool_offer.requested': ToolOffer;
  /** All that an MCP server now has. */
  'server_tools.listed': { server: OfferingServer; tools: ToolOffer[] };
  'tool_withdrawal.requested': { name: string };
  'tool_trust.requested': { name: string; trusted: boolean };
}

export interface ToolEvents extends ToolInputs {
  'tool.offered': ToolOffer;
  'tool.withdrawn': { name: string };
  'tool.trusted': { name: string; trusted: boolean; by: string };
}

interface WithTools extends StreamState {
  tools: Map<string, ServiceTool>;
}

type ToolDecision = Pick<Decision<WithTools, ToolEvents>, 'state' | 'emit' | 'actor'>;

const MOST_TOOLS = 500;
const MOST_SERVER_TOOLS = 5000;

/** An MCP server is one team's, so its name and its tools' names mean nothing without the team's folded name. */
export function qualified(team: string, name: string): string {
  return `${team}/${name}`;
}

function noSuchTool({ tools }: WithTools, name: string): Refusal {
  const hint = 'For an MCP tool, give its team, and apply that team first.';
  return new Refusal('not_found', `No tool ${JSON.stringify(name)}. Tools: ${listed(tools.keys())}. ${hint}`);
}

export function isOffered(tool: ServiceTool | undefined, offer: ToolOffer): boolean {
  return canonicalJson({ ...tool, version: undefined, trusted: undefined }) === canonicalJson(offer);
}

/** Offering the same tool again changes nothing. A changed tool is not the one that a person allowed. */
function offerTool(d: ToolDecision, offer: ToolOffer): void {
  const { tools } = d.state;
  const old = tools.get(offer.name);
  if (!old && [...tools.values()].filter((tool) => !tool.server).length >= MOST_TOOLS)
    throw new Refusal('over_limit', `An account has at most ${MOST_TOOLS} service tools.`);
  if (!isOffered(old, offer)) d.emit('tool.offered', offer);
}

function listServerTools(d: ToolDecision, { server, tools: listing }: ToolInputs['server_tools.listed']): void {
  const { tools } = d.state;
  const others = [...tools.values()].filter((tool) => tool.server && tool.server.name !== server.name);
  if (others.length + listing.length > MOST_SERVER_TOOLS)
    throw new Refusal('over_limit', `An account's MCP servers have at most ${MOST_SERVER_TOOLS} tools.`);
  const staying = new Set(listing.map(({ name }) => name));
  for (const { name, server: its } of [...tools.values()])
    if (its?.name === server.name && !staying.has(name)) d.emit('tool.withdrawn', { name });
  for (const offer of listing.map((tool) => ({ ...tool, server })))
    if (!isOffered(tools.get(offer.name), offer)) d.emit('tool.offered', offer);
}

function withdrawTool(d: ToolDecision, { name }: { name: string }): void {
  if (!d.state.tools.has(name)) throw noSuchTool(d.state, name);
  d.emit('tool.withdrawn', { name });
}

/** An MCP server's name stands for the tools that it has now. */
function trustTool(d: ToolDecision, { name, trusted }: ToolInputs['tool_trust.requested']): void {
  const named = [...d.state.tools.values()].filter((tool) => tool.name === name || tool.server?.name === name);
  if (named.length === 0) throw noSuchTool(d.state, name);
  for (const tool of named)
    if (tool.trusted !== trusted) d.emit('tool.trusted', { name: tool.name, trusted, by: d.actor });
}

/** A person allowed a call for good at a team's gate. That holds only for the definition that the call was made under. */
export function trustFromGate(
  d: ToolDecision,
  { tool: name, version, by }: { tool: string; version: Seq; by: string },
): void {
  const tool = d.state.tools.get(name);
  if (tool?.version === version && !tool.trusted) d.emit('tool.trusted', { name, trusted: true, by });
}

export const toolInputs = {
  'tool_offer.requested': offerTool,
  'server_tools.listed': listServerTools,
  'tool_withdrawal.requested': withdrawTool,
  'tool_trust.requested': trustTool,
};

export const evolveTools: Evolvers<WithTools, ToolEvents> = {
  'tool_offer.requested': () => undefined,
  'server_tools.listed': () => undefined,
  'tool_withdrawal.requested': () => undefined,
  'tool_trust.requested': () => undefined,
  'tool.offered'({ tools }, offer, { seq }) {
    tools.set(offer.name, { ...offer, version: seq, trusted: false });
  },
  'tool.withdrawn'({ tools }, { name }) {
    tools.delete(name);
  },
  'tool.trusted'({ tools }, { name, trusted }) {
    known(tools.get(name), 'tool').trusted = trusted;
  },
};

export interface TrustLetter {
  type: 'trust_tool';
  tool: string;
  version: Seq;
  by: string;
}
