import type { JsonObject } from '#lib/json';

export const HTTP_METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

/** What HTTP tools and MCP servers have in common. `credential` is the name of a stored one, never a secret. */
interface Connector {
  name: string;
  headers?: Record<string, string>;
  credential?: string;
  timeout?: string | number;
}

export interface HttpTool extends Connector {
  description: string;
  method?: (typeof HTTP_METHODS)[number];
  url: string;
  parameters?: JsonObject;
  read_only?: boolean;
  repeatable?: boolean;
}

/** It has either a `url` or a `command`. */
export interface McpServer extends Connector {
  url?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  /** By variable, the stored credential that it is set to. */
  credentials?: Record<string, string>;
  hosts?: string[];
}

export interface ConnectorSettings {
  mcp?: McpServer[];
  http?: HttpTool[];
}

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;

/** What begins a placeholder that the chain's metadata fills, and no model can. */
export const METADATA = 'metadata.';

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name.trim());
}

/** One pass, so that a value which looks like a placeholder stays text. */
export function fillIn(template: string, valueOf: (name: string) => string): string {
  return template.replace(PLACEHOLDER, (_, name: string) => valueOf(name.trim()));
}
