import ms from 'ms';
import { copy, listed, nearest, type JsonObject } from '#lib/json';
import {
  budgetOf,
  declaredRoomProblems,
  declaredRoutineProblems,
  DEFAULT_DAILY_TOKENS,
  DEFAULT_LIMITS,
  definitionProblems,
  fold,
  USER,
  type Caps,
  type Limits,
  type Problem,
  type TeamDefinition,
} from '#lib/team';
import { RESERVED_NAMES } from '#lib/tools';
import { parseDuration } from './fields.js';
import { workbenchProblems } from './team-file/workbench.js';
import { connectorProblems } from './team-file/connectors.js';
import type { LimitsFile, ScriptRule, TeamFile } from './team-file.js';

const DURATIONS: readonly string[] = ['cooldown', 'approval_timeout', 'budget_timeout', 'model_timeout'];

/** What the rules are given for a team file: plain data, with every default filled in. */
export function definitionFrom(file: TeamFile, caps?: Partial<Caps>): TeamDefinition {
  const { name, description, model, fallback, entry, budget, script, agents = [], edges = null, ...rest } = copy(file);
  const { skills, hosts, mcp, http, routines, rooms } = rest;
  const limits: Limits = { ...DEFAULT_LIMITS };
  for (const [key, value] of Object.entries(rest.limits ?? {}) as [keyof Limits, string | number | undefined][]) {
    if (value !== undefined) limits[key] = DURATIONS.includes(key) ? parseDuration(value) : Number(value);
  }
  const daily_tokens = budget?.daily_tokens ?? DEFAULT_DAILY_TOKENS;
  const settings = {
    name,
    description,
    model,
    fallback,
    entry,
    limits,
    caps,
    ...budget,
    daily_tokens,
    script: script as JsonObject[] | undefined,
    skills,
    hosts,
    mcp,
    http,
  };
  return { settings, agents, edges, routines, rooms };
}

export function limitsFile(limits: Limits): Required<LimitsFile> {
  const written = (length: number): string => (parseDuration(ms(length)) === length ? ms(length) : `${length / 1000}s`);
  const entries = Object.entries(limits).map(([key, value]) => [key, DURATIONS.includes(key) ? written(value) : value]);
  return Object.fromEntries(entries) as Required<LimitsFile>;
}

export function fileFrom({ settings, agents, edges, routines, rooms }: TeamDefinition): TeamFile {
  const { name, description, model, fallback, entry, limits, skills, hosts, mcp, http } = settings;
  const script = settings.script as ScriptRule[] | undefined;
  return {
    name,
    description,
    model,
    fallback,
    entry,
    limits: limitsFile(limits),
    budget: budgetOf(settings),
    agents,
    edges: edges ?? undefined,
    skills,
    hosts,
    mcp,
    http,
    routines,
    rooms,
    script,
  };
}

/** What is wrong with a team file that has the right shape. */
export function teamFileProblems(file: TeamFile, caps?: Partial<Caps>): Problem[] {
  const definition = definitionFrom(file, caps);
  const checks = [
    definitionProblems,
    workbenchProblems,
    connectorProblems,
    declaredRoutineProblems,
    declaredRoomProblems,
  ];
  const problems = checks.flatMap((check) => check(definition));
  for (const key of ['approval_timeout', 'model_timeout'] as const) {
    if (definition.settings.limits[key] === 0)
      problems.push({ path: ['limits', key], message: 'must be more than 0.' });
  }
  const names = definition.agents.map((agent) => agent.name);
  const keys = new Set(names.map(fold));
  for (const [index, rule] of (file.script ?? []).entries()) {
    for (const key of ['agent', 'from'] as const) {
      const given = rule[key];
      if (given === undefined || keys.has(fold(given)) || (key === 'from' && fold(given) === USER)) continue;
      problems.push({
        path: ['script', index, key],
        message: `${JSON.stringify(given)} is not a member. Members: ${listed(names)}.`,
      });
    }
  }
  // A misspelt name here would leave a tool unguarded, so it is an error and not a warning.
  for (const [index, agent] of definition.agents.entries()) {
    const own = agent.tools ?? [];
    const known = [...RESERVED_NAMES, ...own];
    // Any other may be an MCP server, whose tools are not known yet.
    const servers = own.filter((name) => !RESERVED_NAMES.includes(name));
    for (const key of ['approve', 'without'] as const) {
      for (const [at, tool] of (agent[key] ?? []).entries()) {
        if (known.includes(tool) || servers.some((server) => tool.startsWith(`${server}_`))) continue;
        const message = `${JSON.stringify(tool)} is not a tool of ${agent.name}. Did you mean "${nearest(tool, known)}"?`;
        problems.push({ path: ['agents', index, key, at], message });
      }
    }
  }
  return problems;
}
