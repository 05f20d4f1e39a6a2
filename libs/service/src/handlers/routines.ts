import {
  DEFAULT_PAGE,
  type OfRoutine,
  type routineOperations,
  type RoutinePage,
  type RoutineView,
  type SavedRoutine,
} from '#lib/api';
import { findRuns, readTeamsWithRoutines } from '#lib/projections';
import { known, Refusal } from '#lib/rules';
import {
  DEFAULT_ZONE,
  eventOf,
  firingsFrom,
  firstFiring,
  readTime,
  requireMember,
  requireRoutine,
  requireZone,
  routinesOfMember,
  type TeamEvent,
} from '#lib/team';
import { routineView, runView, savedView, UPCOMING } from '../routines/views.js';
import { DONE, iso, type Handlers, type TeamContext } from './context.js';
import { eventPage, numberAfter, opaque, page, positionAfter } from './paging.js';

/** Most teams of an overview are not in memory, and loading one is mostly waiting for the store. */
const TEAMS_AT_ONCE = 10;

function saved({ host }: TeamContext, events: TeamEvent[]): SavedRoutine {
  const { data, time } = known(eventOf(events, 'routine.saved'), 'routine');
  return savedView(host.state, data.agent, data, time);
}

function control(type: `routine_${'pause' | 'resume' | 'delete'}.requested`) {
  return ({ agent, routine }: OfRoutine, team: TeamContext): Promise<typeof DONE> =>
    team.change(type, { agent, routine }).then(() => DONE);
}

export const routineHandlers: Handlers<typeof routineOperations> = {
  'schedule.preview'({ schedule, time_zone = DEFAULT_ZONE, after, count = UPCOMING }, { parts }) {
    const now = after === undefined ? parts.clock.now() : readTime(after, requireZone(time_zone));
    if (now === undefined) throw new Refusal('invalid', 'after must be an ISO time, such as 2027-03-27T12:00:00Z.');
    const timing = { schedule, time_zone };
    return Promise.resolve({ items: firingsFrom(timing, firstFiring(timing, now), count).map(iso) });
  },

  async 'routine.overview'({ after, limit = DEFAULT_PAGE }, context) {
    const [from, within] = positionAfter(after, ['', '0']);
    const teams = await readTeamsWithRoutines(context.parts.store, context.principal.account, from, limit + 1);
    const beyond = teams.splice(limit)[0];
    const items: RoutineView[] = [];
    const ask = (team: string): Promise<RoutinePage> =>
      context.toTeam('routine.list', { team, after: team === from ? within : undefined, limit: limit - items.length });
    while (teams.length > 0) {
      const some = await Promise.all(
        teams.splice(0, TEAMS_AT_ONCE).map(async (team) => ({ team, list: await ask(team) })),
      );
      for (const { team, list } of some) {
        if (items.length === limit) return { items, next: opaque([team, '0']) };
        // Only the team can say where a page of its routines ends.
        const { items: more, next } = items.length + list.items.length > limit ? await ask(team) : list;
        items.push(...more);
        if (next !== null) return { items, next: opaque([team, next]) };
      }
      if (items.length === limit && teams[0] !== undefined) return { items, next: opaque([teams[0], '0']) };
    }
    return { items, next: beyond === undefined ? null : opaque([beyond, '0']) };
  },

  'routine.list'({ agent, ...request }, team) {
    const after = numberAfter(request.after) ?? 0;
    const fetch = (limit: number): Promise<{ id: number; view: RoutineView }[]> =>
      team.read((state) =>
        (agent === undefined ? [...state.routines.all.values()] : routinesOfMember(state, requireMember(state, agent)))
          .filter(({ id }) => id > after)
          .slice(0, limit)
          .map((routine) => ({ id: routine.id, view: routineView(state, routine, team.parts.clock.now()) })),
      );
    return page(
      request,
      fetch,
      ({ id }) => id,
      ({ view }) => view,
    );
  },

  'routine.get': (name, team) =>
    team.read((state) => routineView(state, requireRoutine(state, name), team.parts.clock.now())),

  'routine.create': async ({ agent, name, schedule, prompt, time_zone, paused }, team) =>
    saved(team, await team.change('routine_create.requested', { agent, name, schedule, prompt, time_zone, paused })),

  'routine.update': async ({ agent, routine, name, schedule, prompt, time_zone }, team) =>
    saved(team, await team.change('routine_update.requested', { agent, routine, name, schedule, prompt, time_zone })),

  'routine.pause': control('routine_pause.requested'),
  'routine.resume': control('routine_resume.requested'),
  'routine.delete': control('routine_delete.requested'),

  async 'routine.run'({ agent, routine }, team) {
    const events = await team.change('routine_run.requested', { agent, routine });
    return { chain: known(eventOf(events, 'chain.started'), 'chain').seq };
  },

  async 'routine.history'(request, team) {
    const { id } = await team.read((state) => requireRoutine(state, request));
    return eventPage(
      request,
      team.host,
      (limit) => findRuns(team.host, id, numberAfter(request.after), limit),
      runView,
    );
  },
};
