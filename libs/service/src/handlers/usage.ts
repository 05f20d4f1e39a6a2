import type { usageOperations } from '#lib/api';
import { readUsage } from '#lib/projections';
import { Refusal } from '#lib/rules';
import { DAY, dayOf } from '#lib/team';
import { iso, teamStream, type Handlers } from './context.js';
import { numberAfter, page } from './paging.js';

function dayNumber(day: string): number {
  const time = Date.parse(day);
  if (Number.isNaN(time) || !iso(time).startsWith(day)) throw new Refusal('invalid', `There is no such day as ${day}.`);
  return dayOf(time);
}

export const usageHandlers: Handlers<typeof usageOperations> = {
  async 'usage.list'(request, { parts, principal: { account } }) {
    const { team, by = 'team', from = '1970-01-01', to = '9999-12-31' } = request;
    const offset = numberAfter(request.after) ?? 0;
    const stream = team === undefined ? undefined : teamStream(account, team).id;
    const query = { account, stream, by, from: dayNumber(from), to: dayNumber(to), offset };
    await parts.runtime.projected(account);
    return page(
      request,
      async (limit) => (await readUsage(parts.store, { ...query, limit })).map((row, index) => ({ row, index })),
      ({ index }) => offset + index + 1,
      ({ row }) => ({ ...row, key: by === 'day' ? iso(Number(row.key) * DAY).slice(0, 10) : String(row.key) }),
    );
  },
};
