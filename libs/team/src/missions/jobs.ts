import type { Instant, Seq } from '#lib/rules';
import type { Team } from '../team.js';
import type { CommandFailure, Delivered, GateCommand, Mission, Worktree } from './mission.js';
import type { Scorecard } from './scorecard.js';

/** What is run in a fresh checkout. */
export interface Toolchain {
  folder: string;
  setup?: string;
  hosts: string[];
  commands: GateCommand[];
  timeout: number;
}

export interface Attempt {
  task: string;
  attempt: number;
}

/** The errands of a mission. Commits live in a repository of the mission's own, and the log says which one is the head. */
export interface Jobs {
  /** Archives an old workspace, takes the repository's commit, and checks `head` or that commit out. */
  'mission.open': {
    input: { folder: string; repo?: string; head?: string; archive?: Instant };
    output: { base?: string };
  };
  /** Without `head`, the mission starts from an empty repository. */
  'mission.baseline': { input: Toolchain & { head?: string }; output: { base: string; failures: CommandFailure[] } };
  /** `change` is what an earlier attempt left. */
  'mission.cut': {
    input: Toolchain & Attempt & { head: string; change?: string };
    output: Omit<Worktree, 'folder' | 'base'>;
  };
  'mission.collect': {
    input: Attempt & { folder: string; base: string; message: string; author: string; time: Instant };
    output: { commit: string; paths: string[]; diff: string };
  };
  /** Merges the changes one at a time, and runs the commands, if there are any, on the result. */
  'mission.merge': {
    input: Toolchain & { head: string; changes: (Attempt & { commit: string })[] };
    output: { conflict: { task: string; paths: string[] } } | { head: string; failures: CommandFailure[] };
  };
  'mission.gate': {
    input: Toolchain & { head: string; base: string };
    output: { failures: CommandFailure[]; diffstat: string };
  };
  'mission.score': { input: { since: Seq }; output: Scorecard };
  'mission.deliver': {
    input: { since: Seq; branch?: { repo?: string; name: string; base: string; head: string } };
    output: Delivered & { scorecard: Scorecard; problem?: string };
  };
  /** Writes the report and the files of a round, or the shared mental model. */
  'mission.write': { input: { part: number | 'smm' }; output: null };
  /** Writes the whole workspace, and removes the worktrees. */
  'mission.write_last': { input: Record<string, never>; output: null };
}

export function toolchainOf({ terms, limits }: Mission, folder: string, withCommands: boolean): Toolchain {
  const { setup, hosts = [], commands = [] } = terms ?? {};
  return { folder, setup, hosts, commands: withCommands ? commands : [], timeout: limits.command };
}

/** The folders under `work/` that somebody may still need. */
export function foldersInUse({ mission: { current: m }, members, errands }: Team): Set<unknown> {
  const isOver = !m || m.phase === 'delivery' || m.phase === 'ended';
  return new Set([
    ...(isOver ? [] : [m.desk, m.git?.merged, ...[...m.seats.values()].map(({ work }) => work?.worktree?.folder)]),
    ...[...members.values()].map(({ workplace }) => workplace?.folder),
    ...[...errands.values()].map(({ input }) => input.folder),
  ]);
}
