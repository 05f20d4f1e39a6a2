import type { CredentialGrant, TeamFile } from '#lib/api';
import { listed } from '#lib/json';
import { Refusal } from '#lib/rules';
import { asksOf } from './asks.js';

/** A desktop on the server's host has a terminal there, and only its operator may choose that. */
export function withScreensConfined(team: TeamFile): { team: TeamFile; warnings: string[] } {
  const warnings: string[] = [];
  const agents = team.agents?.map((agent) => {
    if (!agent.screen) return agent;
    const { geometry, idle_stop_minutes, ...others } = agent.screen;
    const dropped = Object.keys(others);
    if (dropped.length > 0)
      warnings.push(`The screen of ${agent.name} has the default ${dropped.join(', ')}, which a preset cannot set.`);
    return { ...agent, screen: { geometry, idle_stop_minutes } };
  });
  return { team: { ...team, agents }, warnings };
}

/**
 * The team with no reference to a credential but those that were granted. A name that a stranger chose must not pick
 * one of the installer's, now or when one of that name is stored later.
 */
export function withGrants(team: TeamFile, grants: CredentialGrant[]): { team: TeamFile; warnings: string[] } {
  const asked = asksOf(team).credentials.map(({ name }) => name);
  const stray = grants.find(({ name }) => !asked.includes(name));
  if (stray)
    throw new Refusal('invalid', `The preset asks for no credential "${stray.name}". It asks for: ${listed(asked)}.`);
  const granted = new Map(grants.map(({ name, credential }) => [name, credential]));
  const regranted = <Entry extends { credential?: string }>(entry: Entry): Entry => ({
    ...entry,
    credential: granted.get(entry.credential ?? ''),
  });
  const variables = (credentials: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(credentials).flatMap(([variable, name]) => {
        const credential = granted.get(name);
        return credential ? [[variable, credential]] : [];
      }),
    );
  const mcp = team.mcp?.map((server) => ({
    ...regranted(server),
    credentials: server.credentials && variables(server.credentials),
  }));
  return {
    team: { ...team, http: team.http?.map(regranted), mcp },
    warnings: asked
      .filter((name) => !granted.has(name))
      .map((name) => `It was not granted the credential "${name}", so the tools that use it go without one.`),
  };
}
