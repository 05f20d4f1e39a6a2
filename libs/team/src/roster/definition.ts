import { listed } from '#lib/json';
import { Refusal } from '#lib/rules';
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
    problems.push(...problemAt(path, name, problem));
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
  const names = agents.map((agent) => agent.name);
  if (settings.entry !== undefined) report(['entry'], settings.entry, strangerAmong(names)(settings.entry));
  return [...problems, ...edgeProblems(names, edges ?? [])];
}

function strangerAmong(names: string[]): (name: string) => string | undefined {
  const keys = new Set(names.map(fold));
  return (name) => (keys.has(fold(name)) ? undefined : `is not a member. Members: ${listed(names)}`);
}

export function edgeProblems(names: string[], edges: Edge[]): Problem[] {
  const stranger = strangerAmong(names);
  return edges.flatMap(({ from, to }, index) => [
    ...problemAt(['edges', index, 'from'], from, stranger(from)),
    ...problemAt(['edges', index, 'to'], to, fold(from) === fold(to) ? 'cannot wake itself' : stranger(to)),
  ]);
}

function problemAt(path: Problem['path'], name: string, problem: string | undefined): Problem[] {
  return problem ? [{ path, message: `${JSON.stringify(name)} ${problem}.` }] : [];
}

export function requireNoProblems(problems: Problem[]): void {
  if (problems.length > 0) throw new Refusal('invalid', problems.map(({ message }) => message).join(' '), { problems });
}

/** Who may wake whom, also in a team that lists no edges. */
export function effectiveEdges(team: Team): Edge[] {
  const names = [...team.members.values()].map(({ name }) => name);
  return edgesOf(team) ?? names.flatMap((from) => names.filter((to) => to !== from).map((to) => ({ from, to })));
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
    agents: [...team.members.values()]
      .filter(({ profile }) => !profile.helper)
      .map(({ profile: { father: _, ...profile } }) => profile),
    edges: edgesOf(team),
    routines: routinesOf(team),
    rooms: roomsOf(team),
  };
}
