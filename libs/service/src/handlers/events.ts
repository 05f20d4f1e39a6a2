import type { Crew } from '#lib/agent';
import { DEFAULT_PAGE, type eventOperations, type EventView, type TokenView } from '#lib/api';
import { iso, type LogEvent } from '#lib/rules';
import { noSuchTeam, type Handlers } from './context.js';

export function eventView({ seq, type, time, cause, actor, chain, data }: LogEvent): EventView {
  return { seq, type, time: iso(time), cause, actor, chain, data: data as object };
}

export const eventHandlers: Handlers<typeof eventOperations> = {
  async 'event.list'({ team: name, after = 0, limit = DEFAULT_PAGE, wait = 0, tokens_after }, team) {
    const { host } = team;
    // The log of a deleted team stays readable.
    if (host.state.seq === 0) throw noSuchTeam(name);
    const tokens = (): TokenView[] | undefined =>
      tokens_after === undefined ? undefined : (host.worker as Crew).tokens.since(tokens_after, after);
    const hasNews = (): boolean => host.visible > after || Boolean(tokens()?.length);
    if (wait > 0 && !hasNews()) await team.until(wait, hasNews);

    const [head, live] = [host.visible, tokens()];
    const events = await host.journal.after(after, Math.min(limit, head - after));
    const last = events.at(-1)?.seq ?? after;
    return {
      items: events.map(eventView),
      next: last < head ? last : null,
      tokens: live?.filter((token) => token.after <= last),
    };
  },
};
