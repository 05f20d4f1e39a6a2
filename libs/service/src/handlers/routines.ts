import type { OfRoutine, routineOperations, SavedRoutine } from '#lib/api';
import { findRuns, readRoutines } from '#lib/projections';
import { iso, known, Refusal } from '#lib/rules';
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
import { routineView, rowView, runView, savedView, UPCOMING } from '../routines/views.js';
import { DONE, type Handlers, type TeamContext } from './context.js';
import { eventPage, numberAfter, opaque, page, pageById, positionAfter } from './paging.js';

function saved({ host }: TeamContext, events: TeamEvent[]): SavedRoutine {
  const { data, time } = known(eventOf(events, 'routine.saved'), 'routine');
  return savedView(host.state.settings.name, data.agent, data, time);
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

  async 'routine.overview'(request, { parts: { store, runtime, clock }, principal: { account } }) {
    const after = positionAfter(request.after, ['', 0]);
    await runtime.projected(account);
    return page(
      request,
      (limit) => readRoutines(store, account, after, limit),
      ({ team, id }) => opaque([team, id]),
      (row) => rowView(row, clock.now()),
    );
  },

  'routine.list': ({ agent, ...request }, team) =>
    team.read((state) => {
      const routines =
        agent === undefined ? state.routines.all.values() : routinesOfMember(state, requireMember(state, agent));
      return pageById(request, routines, (routine) => routineView(state, routine, team.parts.clock.now()));
    }),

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
