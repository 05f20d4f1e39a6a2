import { schemaProblem } from '#lib/json';
import { COMPOSER, DEFAULT_TOOLSETS, type Member, type OutsideTraits, type Team } from '#lib/team';
import type { OutsideTool } from './outside-tool.js';
import { RESERVED_NAMES } from './reserved-names.js';

const DEFAULT_TIMEOUT = 15 * 60 * 1000;

/** A tool that another program carries out. `service` is the version of its definition. */
export type OfferedTool = Omit<OutsideTool, 'run'> & { service: number };

/** An MCP server's tool. `version` is that of its definition. */
export type ServerTool = OutsideTool & { version: number };

/** A model whose provider has a web search does this tool's work itself, and is charged for it. */
export type SearchTool = OutsideTool & { searches: true };

export type Tool = OutsideTool | OfferedTool | ServerTool | SearchTool;

/** Whom tools are asked for. `team` is the live value, which only the rules may change. */
export interface ToolScope {
  account: string;
  stream: string;
  team: Team;
  member: Member;
}

/** The outside tools that a member may be equipped with. `isEquipped` says which of them it has. */
export type Toolbox = (scope: ToolScope) => Promise<readonly Tool[]>;

export function traitsOf({
  name,
  toolset = name,
  timeout = DEFAULT_TIMEOUT,
  repeatable,
  gated,
  service,
  version,
}: Omit<OutsideTool, 'run'> & { service?: number; version?: number }): OutsideTraits {
  return { toolset, timeout, repeatable: repeatable || undefined, gated: gated || undefined, service, version };
}

/** Why a model could not be offered this tool, if there is a reason. */
export function toolProblem({ name, toolset, parameters }: Omit<OutsideTool, 'run'>): string | undefined {
  if (!/^[a-zA-Z_][\w-]{0,63}$/.test(name))
    return 'its name must be 1 to 64 letters, digits, "_" or "-", as providers demand';
  if (RESERVED_NAMES.includes(name) || [...DEFAULT_TOOLSETS, COMPOSER].includes(toolset ?? name))
    return 'that name belongs to a built-in tool or toolset';
  if (parameters.type !== 'object') return 'its parameters must be a JSON Schema with "type": "object"';
  return schemaProblem(parameters);
}
