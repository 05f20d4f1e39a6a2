import { listed } from '#lib/json';
import { roomsOf } from '../rooms/declared.js';
import { routinesOf } from '../routines/declared.js';
import type { Team } from '../team.js';
import type { Edge, TeamDefinition } from './events.js';
import { DEFAULT_CAPS } from './limits.js';
import { memberOf } from './members.js';
import { fold, memberNameProblem, nameProblem } from './names.js';

/** `path` leads to the place in the team file. */
export interface Problem {
  path: (string | number)[];
  message: string;
}

/** What is wrong with a definition that has the right shape. */
export function definitionProblems({ settings, agents, edges }: TeamDefinition): Problem[] {
  const problems: Problem[] = [];
  const report = (path: Problem['path'], name: string, problem: string | undefined): void => {
    if (problem) problems.push({ path, message: `${JSON.stringify(name)} ${problem}.` });
  };
  const most = settings.caps?.members ?? DEFAULT_CAPS.members;
  if (agents.length > most) return [{ path: ['agents'], message: `A team has at most ${most} members.` }];

  report(['name'], settings.name, nameProblem(settings.name));
  const keys = new Set<string>();
  for (const [index, { name }] of agents.entries()) {
    const twin = keys.has(fold(name)) ? 'is the name of an earlier agent; case does not count' : undefined;
    report(['agents', index, 'name'], name, memberNameProblem(name) ?? twin);
    keys.add(fold(name));
  }
  const stranger = (name: string): string | undefined =>
    keys.has(fold(name)) ? undefined : `is not a member. Members: ${listed(agents.map((agent) => agent.name))}`;
  if (settings.entry !== undefined) report(['entry'], settings.entry, stranger(settings.entry));
  for (const [index, { from, to }] of (edges ?? []).entries()) {
    report(['edges', index, 'from'], from, stranger(from));
    report(['edges', index, 'to'], to, fold(from) === fold(to) ? 'cannot wake itself' : stranger(to));
  }
  return problems;
}

export function edgesOf(team: Team): Edge[] | null {
  if (!team.edges) return null;
  return [...team.edges].flatMap(([from, outgoing]) =>
    [...outgoing].map(([to, label]) => ({
      from: memberOf(team, from).name,
      to: memberOf(team, to).name,
      label: label || undefined,
    })),
  );
}

export function definitionOf(team: Team): TeamDefinition {
  return {
    settings: team.settings,
    agents: [...team.members.values()].map((m) => m.profile),
    edges: edgesOf(team),
    routines: routinesOf(team),
    rooms: roomsOf(team),
  };
}
