import type { Lookup, RunErrand } from '#lib/agent';
import type { StreamRef } from '#lib/log';
import type { Tool, ToolScope } from '#lib/tools';
import type { Parts } from './parts.js';

/** The side of a capability that does I/O. Its constructor must not use another feature, which may not exist yet. */
export abstract class Feature {
  /** By job: the errands that its rules start. */
  readonly errands: Record<string, RunErrand> = {};
  /** By tool: what its team tools need to know before their rule can run. */
  readonly lookups: Record<string, Lookup> = {};

  constructor(protected readonly parts: Parts) {}

  /** The outside tools that it has for a member. Giving the same objects again saves rebuilding the prompt. */
  tools?(scope: ToolScope): readonly Tool[] | Promise<readonly Tool[]>;
  /** Why tools that the member is equipped with cannot work yet. Each reason quotes the name in its `tools`. */
  problems?(scope: ToolScope): string[] | Promise<string[]>;
  /** A team's log has been erased: whatever is kept of the team beside it must go too. */
  erased?(stream: StreamRef, name: string): Promise<void>;
  /** Called once the node takes requests, unless it is passive. */
  start?(): void | Promise<void>;
  /** Called once the node's teams have been handed over. */
  close?(): void | Promise<void>;
}

export function everyFeature({ features }: Parts): Feature[] {
  return Object.values(features);
}
