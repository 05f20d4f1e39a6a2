import { scopeOf } from '#lib/agent';
import { definitionFrom, fileFrom, invalid, teamFileProblems, type teamOperations } from '#lib/api';
import { copy, listed } from '#lib/json';
import { readCooldowns, readExposedTeams } from '#lib/projections';
import { iso, Refusal } from '#lib/rules';
import {
  BUILT_IN_TOOLS,
  DEFAULT_TEAM,
  definitionOf,
  fold,
  isBuiltIn,
  isEquipped,
  notesOf,
  requireMember,
  type Team,
  type TeamEvent,
} from '#lib/team';
import { traitsOf } from '#lib/tools';
import { agentFileOf } from '../bots/profiles.js';
import { DONE, teamStream, type Handlers, type TeamContext } from './context.js';
import { numberAfter, opaque, page, positionAfter } from './paging.js';
import { memberView, teamView } from './team-view.js';
import { warningsFor } from './team-warnings.js';

function changeOf(event: TeamEvent, isNew: boolean): string[] {
  if (event.type === 'team.created') return ['created the team'];
  if (event.type === 'member.added') return [`added ${event.data.name}`];
  if (event.type === 'member.changed') return [`changed ${event.data.name}`];
  if (event.type === 'member.removed') return [`removed ${event.data.name}`];
  if (event.type === 'routine.saved' || event.type === 'room.saved')
    return [`${event.data.created ? 'added' : 'changed'} the ${event.type.split('.')[0]} ${event.data.name}`];
  if (event.type === 'routine.deleted' || event.type === 'room.deleted')
    return [`removed the ${event.type.split('.')[0]} ${event.data.name}`];
  if (event.type === 'team.configured' && !isNew) return ['changed the settings'];
  return event.type === 'edges.changed' && !isNew ? ['changed the edges'] : [];
}

function keptMembers({ settings, members, bots }: Team): string[] {
  const names = [...members.values()].filter(({ key }) => !bots.declared.has(key)).map(({ name }) => name);
  if (names.length === 0 || fold(settings.name) === DEFAULT_TEAM) return [];
  return [`Kept, though the file does not list them: ${listed(names)}. Remove one with: muster agent delete.`];
}

type Control = (input: { team: string; agent?: string }, team: TeamContext) => Promise<typeof DONE>;

function control(type: 'work.paused' | 'work.resumed' | 'work.stopped'): Control {
  return async ({ agent }, team) => {
    await team.change(type, { agent });
    return DONE;
  };
}

export const teamHandlers: Handlers<typeof teamOperations> = {
  async 'team.apply'(file, team) {
    if (file.team !== undefined && fold(file.team) !== fold(file.name)) {
      throw new Refusal(
        'invalid',
        `The team file is named ${JSON.stringify(file.name)}, not ${JSON.stringify(file.team)}.`,
      );
    }
    const { caps } = team.parts.options;
    const problems = teamFileProblems(file, caps);
    if (problems.length > 0) throw invalid(problems);
    const definition = { ...definitionFrom(file, caps), only_new: file.only_new, memory: file.memory };
    const events = await team.change('team.applied', definition);
    const isNew = events.some((event) => event.type === 'team.created');
    const warnings = [...(isNew ? [] : keptMembers(team.host.state)), ...(await warningsFor(team.parts, team.host))];
    return { name: file.name, changes: events.flatMap((event) => changeOf(event, isNew)), warnings };
  },

  async 'team.configure'({ team: _, limits, ...changes }, team) {
    await team.require();
    // Nothing is awaited between this look at the settings and the change.
    const { settings } = team.host.state;
    const before = fileFrom({ settings, agents: [], edges: null });
    const file = { ...before, ...copy(changes), limits: { ...before.limits, ...copy(limits ?? {}) } };
    const problems = teamFileProblems({ name: file.name, limits: file.limits, budget: file.budget });
    if (problems.length > 0) throw invalid(problems);
    await team.change('team_configure.requested', definitionFrom(file, settings.caps).settings);
    return DONE;
  },

  'team.get': (_, team) => team.read((state) => teamView(team.host.stream.id, state, team.parts.clock.now())),

  'team.list'(request, { parts, principal: { account } }) {
    const [after] = positionAfter(request.after, ['']);
    // The default team is listed whether or not it has been written down yet.
    const { id } = teamStream(account, DEFAULT_TEAM);
    const fetch = (limit: number): Promise<{ id: string; name: string }[]> => parts.store.sql`
      SELECT id, name FROM (
        SELECT id, name FROM streams WHERE account = ${account} AND kind = 'team' AND name > ${after} AND id <> ${id}
        ORDER BY name LIMIT ${limit}) listed
      UNION ALL SELECT ${id}, 'default' WHERE 'default' > ${after}
      ORDER BY name LIMIT ${limit}`;
    return page(
      request,
      request.exposed ? (limit) => readExposedTeams(parts.store, account, after, limit) : fetch,
      ({ name }) => opaque([name]),
      (row) => row,
    );
  },

  'team.export': (_, team) => team.read((state) => fileFrom(definitionOf(state))),
  'team.delete': (_, team) => team.change('team_delete.requested', {}).then(() => DONE),
  'team.dismiss': ({ thread }, team) => team.change('attention.dismissed', { thread }).then(() => DONE),
  'team.pause': control('work.paused'),
  'team.resume': control('work.resumed'),
  'team.stop': control('work.stopped'),
  'agent.pause': control('work.paused'),
  'agent.resume': control('work.resumed'),
  'agent.stop': control('work.stopped'),

  async 'agent.get'({ agent }, team) {
    const scope = await team.read((state) => scopeOf(team.host, requireMember(state, agent)));
    const outside = (await team.parts.toolbox(scope)).map((tool) => ({
      name: tool.name,
      ...traitsOf(tool),
    }));
    const warnings = await warningsFor(team.parts, team.host, [scope.member]);
    return team.read((state) => {
      const member = requireMember(state, agent);
      return {
        ...memberView(state, member),
        profile: agentFileOf(state, member.profile),
        built_in: isBuiltIn(state, member),
        warnings,
        soul: member.profile.soul,
        tools: [...BUILT_IN_TOOLS, ...outside]
          .filter((tool) => isEquipped(state, member, tool) || isEquipped(state, member, tool, 'bot'))
          .map((tool) => tool.name),
        approve: member.profile.approve ?? [],
        memory: notesOf(member),
      };
    });
  },

  async 'cooldown.list'(request, team) {
    await team.require();
    return page(
      request,
      (limit) => readCooldowns(team.host, team.parts.clock.now(), numberAfter(request.after) ?? 0, limit),
      ({ seq }) => seq,
      ({ from, to, thread, until }) => ({ from, to, thread, until: iso(until) }),
    );
  },
};
