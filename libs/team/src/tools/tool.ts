import type { JsonObject } from '#lib/json';
import type { Conversation } from '../conversations.js';
import type { Member, Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';

export const DEFAULT_TOOLSETS = ['chat', 'state', 'tasks', 'memory'];

/** What a model is told about a tool. */
export interface ToolSpec {
  name: string;
  toolset: string;
  description: string;
  parameters: JsonObject;
  /** Waits for a person whatever the agent's `approve` list says. */
  gated?: boolean;
  /** Says who has it, in place of the agent's `tools` list. */
  offered?(team: Team, member: Member, conversation: Conversation): boolean;
}

/** A tool that is a rule: it takes effect in the commit of the answer that called it. It fails by a `Refusal`. */
export interface TeamTool<Arguments = JsonObject> extends ToolSpec {
  /** Refuses what the rule would refuse, before a person is asked to allow it. */
  check?(team: Team, turn: Turn, args: Arguments): void;
  /** It needs an outside fact first. The look-up of its name is made as a call, and `run` is given what that `found`. */
  looksUp?: true;
  run(
    d: TeamDecision,
    turn: Turn,
    args: Arguments,
    found: JsonObject,
  ): { result: string; status?: 'error'; ends_turn?: true };
}

/** The arguments are checked against `parameters` before `run` sees them. */
export function teamTool<Arguments>(tool: TeamTool<Arguments>): TeamTool {
  return tool as TeamTool;
}

export function object(required: string[], properties: JsonObject): JsonObject {
  return { type: 'object', properties, required, additionalProperties: false };
}

function described(schema: JsonObject, description: string | undefined): JsonObject {
  return description === undefined ? schema : { ...schema, description };
}

export function text(description?: string, maxLength?: number): JsonObject {
  return described({ type: 'string', minLength: 1, ...(maxLength && { maxLength }) }, description);
}

export function id(description?: string): JsonObject {
  return described({ type: 'integer' }, description);
}

export function flag(description: string): JsonObject {
  return { type: 'boolean', description };
}
