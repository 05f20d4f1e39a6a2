import { schemaProblem } from '#lib/json';
import { BUILT_IN_TOOLS, DEFAULT_TOOLSETS, type OutsideTraits } from '#lib/team';
import type { OutsideTool } from './outside-tool.js';

const DEFAULT_TIMEOUT = 15 * 60 * 1000;

/** A tool that another program carries out. `service` is the version of its definition. */
export type OfferedTool = Omit<OutsideTool, 'run'> & { service: number };

export type Tool = OutsideTool | OfferedTool;

/** The outside tools that an account's agents can be equipped with. The same list is the same object. */
export type Toolbox = (account: string) => Promise<readonly Tool[]>;

export function traitsOf({
  name,
  toolset = name,
  timeout = DEFAULT_TIMEOUT,
  repeatable,
  gated,
  service,
}: Omit<OutsideTool, 'run'> & { service?: number }): OutsideTraits {
  return { toolset, timeout, repeatable: repeatable || undefined, gated: gated || undefined, service };
}

/** Why a model could not be offered this tool, if there is a reason. */
export function toolProblem({ name, toolset, parameters }: Omit<OutsideTool, 'run'>): string | undefined {
  if (!/^[a-zA-Z_][\w-]{0,63}$/.test(name))
    return 'its name must be 1 to 64 letters, digits, "_" or "-", as providers demand';
  const taken = [...BUILT_IN_TOOLS.map((tool) => tool.name), ...DEFAULT_TOOLSETS];
  if (taken.includes(name) || taken.includes(toolset ?? name)) return 'that name belongs to a built-in tool or toolset';
  if (parameters.type !== 'object') return 'its parameters must be a JSON Schema with "type": "object"';
  return schemaProblem(parameters);
}
