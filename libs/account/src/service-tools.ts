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
}

export interface ServiceTool extends ToolOffer {
  /** The event that gave it its current definition. */
  version: Seq;
  /** A person has allowed it for good, so its calls need no approval. */
  trusted: boolean;
}

export interface ToolInputs {
  'tool_offer.requested': ToolOffer;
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

function requireTool({ tools }: WithTools, name: string): ServiceTool {
  const tool = tools.get(name);
  if (!tool) throw new Refusal('not_found', `No service tool ${JSON.stringify(name)}. Tools: ${listed(tools.keys())}.`);
  return tool;
}

/** Offering the same tool again changes nothing. A changed tool is not the one that a person allowed. */
export function offerTool(d: ToolDecision, offer: ToolOffer): void {
  const { tools } = d.state;
  const old = tools.get(offer.name);
  if (!old && tools.size >= MOST_TOOLS)
    throw new Refusal('over_limit', `An account has at most ${MOST_TOOLS} service tools.`);
  if (canonicalJson({ ...old, version: undefined, trusted: undefined }) !== canonicalJson(offer))
    d.emit('tool.offered', offer);
}

export function withdrawTool(d: ToolDecision, { name }: { name: string }): void {
  d.emit('tool.withdrawn', { name: requireTool(d.state, name).name });
}

export function trustTool(d: ToolDecision, { name, trusted }: ToolInputs['tool_trust.requested']): void {
  if (requireTool(d.state, name).trusted !== trusted) d.emit('tool.trusted', { name, trusted, by: d.actor });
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
  'tool_withdrawal.requested': withdrawTool,
  'tool_trust.requested': trustTool,
};

export const evolveTools: Evolvers<WithTools, ToolEvents> = {
  'tool_offer.requested': () => undefined,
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
