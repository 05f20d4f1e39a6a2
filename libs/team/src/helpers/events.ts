import type { Evolvers, Seq } from '#lib/rules';
import { fold } from '../roster/names.js';
import type { Team } from '../team.js';

/** A member that Agent Father made for one task. It works in the chain that asked for it. */
export interface Helper {
  name: string;
  /** Who made it, and is woken with its answer. */
  parent: string;
  chain: Seq;
  /** The parent's. */
  depth: number;
}

export interface HelperState {
  /** By folded name. */
  open: Map<string, Helper>;
}

export function emptyHelperState(): HelperState {
  return { open: new Map() };
}

export type HelperInputs = object;

export interface HelperEvents {
  'helper.spawned': { agent: string; parent: string; depth: number; task: string };
  'helper.ended': { agent: string };
}

export const evolveHelpers: Evolvers<Team, HelperEvents> = {
  'helper.spawned'(team, { agent, parent, depth }, { chain }) {
    team.helpers.open.set(fold(agent), { name: agent, parent, depth, chain: chain ?? 0 });
  },
  'helper.ended'(team, { agent }) {
    team.helpers.open.delete(fold(agent));
  },
};
