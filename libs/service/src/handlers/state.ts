import type { StateLine, stateOperations } from '#lib/api';
import { findVersions } from '#lib/projections';
import { iso, known, type Seq } from '#lib/rules';
import { eventOf, requireEntry, requireRealTeam, type Team, type TeamEvent } from '#lib/team';
import { DONE, type Handlers } from './context.js';
import { eventPage, fromCursor, numberAfter, page } from './paging.js';

function line({ key, thread, version, by }: StateLine): StateLine {
  return { key, thread, version, by };
}

function linesAfter(team: Team, after: Seq, limit: number): (StateLine & { since: Seq })[] {
  requireRealTeam(team, 'team state');
  const lines = [];
  for (const entry of team.state.entries.values()) {
    const { since } = entry;
    if (since > after && lines.push({ ...line(entry), since }) === limit) break;
  }
  return lines;
}

export const stateHandlers: Handlers<typeof stateOperations> = {
  'state.list': (request, team) =>
    page(
      request,
      (limit) => team.read((state) => linesAfter(state, numberAfter(request.after) ?? 0, limit)),
      ({ since }) => since,
      line,
    ),

  'state.get': (key, team) =>
    team.read((state) => {
      const entry = requireEntry(state, key);
      return { ...line(entry), value: entry.value };
    }),

  async 'state.put'({ key, thread, value, expected_version }, team) {
    const events = await team.change('state_write.requested', { key, thread, value, expected_version });
    return known(eventOf(events, 'state.written'), 'write').data;
  },

  'state.delete': ({ key, thread, expected_version }, team) =>
    team.change('state_delete.requested', { key, thread, expected_version }).then(() => DONE),

  async 'state.history'(request, team) {
    await team.read((state) => requireRealTeam(state, 'team state'));
    return eventPage(
      request,
      team.host,
      fromCursor(request, request.newest_first, (range) => findVersions(team.host, request, range)),
      (event: TeamEvent<'state.written' | 'state.deleted'>) => ({
        ...line(event.data),
        seq: event.seq,
        time: iso(event.time),
        ...(event.type === 'state.written' ? { value: event.data.value } : { value: null, deleted: true }),
      }),
    );
  },
};
