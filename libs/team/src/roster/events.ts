import type { JsonObject } from '#lib/json';
import type { Evolvers } from '#lib/rules';
import type { AgentBudget, TeamBudget } from '../budgets/settings.js';
import type { ConnectorSettings } from '../equipment/connectors.js';
import type { WorkbenchProfile, WorkbenchSettings } from '../equipment/workbench.js';
import type { Note } from '../memory/events.js';
import type { DeclaredRoom } from '../rooms/declared.js';
import type { DeclaredRoutine } from '../routines/declared.js';
import type { ScreenProfile } from '../screens/events.js';
import { emptyTeam, type Team } from '../team.js';
import type { Caps, Limits } from './limits.js';
import { memberOf } from './members.js';
import { fold } from './names.js';

export interface Settings extends TeamBudget, WorkbenchSettings, ConnectorSettings {
  name: string;
  description?: string;
  model?: string;
  fallback?: string;
  entry?: string;
  limits: Limits;
  caps?: Partial<Caps>;
  /** The rules of the scripted model, which only that model reads. */
  script?: JsonObject[];
}

export interface Profile extends AgentBudget, WorkbenchProfile, ScreenProfile {
  name: string;
  title?: string;
  avatar?: string;
  description?: string;
  soul?: string;
  model?: string;
  fallback?: string;
  /** Toolsets and tools beyond the default ones. */
  tools?: string[];
  /** Default toolsets that are switched off. */
  without?: string[];
  approve?: string[];
  /** Served by another program instead of a model. */
  remote?: boolean;
  /** False takes `message_agent` and its instructions away. */
  bot_protocol?: boolean;
  /** False keeps it from the account's API keys and logins. */
  account_keys?: boolean;
  /** Agent Father. No team file, preset or tool can set this. */
  father?: true;
  /** It lives for one task, and is in no list of bots and no team file. */
  helper?: true;
}

export interface Edge {
  from: string;
  to: string;
  label?: string;
}

export interface TeamDefinition {
  settings: Settings;
  agents: Profile[];
  edges: Edge[] | null;
  routines?: DeclaredRoutine[];
  rooms?: DeclaredRoom[];
  /** The first notes of members that are added. */
  memory?: { agent: string; notes: Note[] }[];
  /** Refused if the team exists. */
  only_new?: boolean;
}

export interface RosterInputs {
  'team.applied': TeamDefinition;
  'team_delete.requested': Record<string, never>;
  /** Without `agent`, a pause, a resume or a stop is about the whole team. */
  'work.paused': { agent?: string };
  'work.resumed': { agent?: string };
  'work.stopped': { agent?: string };
}

export interface RosterEvents extends RosterInputs {
  'team.created': { name: string };
  'team.configured': Settings;
  'team.deleted': { name: string };
  'member.added': Profile;
  'member.changed': Profile;
  /** `moved`: it lives on in another team. */
  'member.removed': { name: string; moved?: true };
  /** All edges as they now stand. Null lets everyone wake everyone. */
  'edges.changed': { edges: Edge[] | null };
}

export const evolveRoster: Evolvers<Team, RosterEvents> = {
  'team.applied'({ bots }, { settings: { skills = [] }, agents, only_new }) {
    // What Agent Father or a preset made is in no file of the user's.
    bots.declared = new Set(only_new ? [] : agents.map(({ name }) => fold(name)));
    bots.declaredSkills = new Set(only_new ? [] : skills.map(({ name }) => name));
  },
  'team_delete.requested': () => undefined,
  'work.stopped': () => undefined,
  'work.paused'(team, { agent }) {
    (agent === undefined ? team : memberOf(team, agent)).paused = true;
  },
  'work.resumed'(team, { agent }) {
    (agent === undefined ? team : memberOf(team, agent)).paused = false;
  },
  'team.created'(team, _, { seq }) {
    team.born = seq;
  },
  'team.configured'(team, settings, { seq }) {
    team.settings = settings;
    team.revised = seq;
  },
  'team.deleted'(team, _, { seq, time }) {
    // What was spent today stays spent, or deleting and applying a team would lift its budget.
    Object.assign(team, emptyTeam(), { seq, time, budget: team.budget, mail: team.mail });
  },
  'member.added'(team, profile, { seq }) {
    const key = fold(profile.name);
    team.members.set(key, {
      id: seq,
      name: profile.name,
      key,
      profile,
      paused: false,
      queue: new Map(),
      waiting: 0,
      ready: new Set(),
      turns: new Map(),
      parked: new Set(),
      working: 0,
      turnsEnded: 0,
      notes: new Map(),
      tasks: new Set(),
      front: [],
    });
    team.nameLengths = [...new Set([...team.nameLengths, key.length])].sort((a, b) => b - a);
    team.revised = seq;
  },
  'member.changed'(team, profile, { seq }) {
    Object.assign(memberOf(team, profile.name), { name: profile.name, profile });
    team.revised = seq;
  },
  'member.removed'(team, { name, moved }, { seq }) {
    if (!moved) team.bots.departed.delete(fold(name));
    team.bots.identities.delete(memberOf(team, name).id);
    team.members.delete(fold(name));
    team.bots.declared.delete(fold(name));
    team.revised = seq;
  },
  'edges.changed'(team, { edges }, { seq }) {
    team.edges = edges && edgeMap(edges);
    team.revised = seq;
  },
};

export function edgeMap(edges: Edge[]): Map<string, Map<string, string>> {
  const map = new Map<string, Map<string, string>>();
  for (const { from, to, label } of edges) {
    const outgoing = map.get(fold(from)) ?? new Map<string, string>();
    map.set(fold(from), outgoing.set(fold(to), label ?? ''));
  }
  return map;
}
