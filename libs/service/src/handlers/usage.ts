import { DEFAULT_PAGE, type UsageLine, type UsagePage, type usageOperations } from '#lib/api';
import { StoredLog } from '#lib/audit';
import type { Store } from '#lib/log';
import { findLatestEnds, readUsage, type UsageQuery } from '#lib/projections';
import { iso, Refusal, type Seq } from '#lib/rules';
import { DAY, dayOf, type TeamEvent } from '#lib/team';
import { teamStream, type Handlers } from './context.js';
import { numberAfter, opaque, page, positionAfter } from './paging.js';

/** An ending holds the chain's result, which may be large. */
const ENDINGS_PER_READ = 20;

function dayNumber(day: string): number {
  const time = Date.parse(day);
  if (Number.isNaN(time) || !iso(time).startsWith(day)) throw new Refusal('invalid', `There is no such day as ${day}.`);
  return dayOf(time);
}

/** A page may be short, since chains that ended after `to` are passed over. */
async function byChain(
  store: Store,
  query: Pick<UsageQuery, 'stream' | 'from' | 'to' | 'limit'>,
  before: Seq,
): Promise<UsagePage> {
  const { stream, from, to, limit } = query;
  if (stream === undefined) throw new Refusal('invalid', "Usage by chain is one team's. Name the team.");
  const log = await StoredLog.open(store, stream);
  const seqs = await findLatestEnds(store, stream, before, limit + 1);
  const items: UsageLine[] = [];
  for (const wanted = seqs.slice(0, limit); wanted.length > 0;) {
    const endings = (await log.at(wanted.splice(0, ENDINGS_PER_READ))) as TeamEvent<'chain.ended'>[];
    for (const { chain, time, data } of endings) {
      if (dayOf(time) < from) return { items, next: null };
      if (dayOf(time) > to) continue;
      const { model_calls: calls, unpriced_calls, input_tokens, cached_tokens, output_tokens, cost } = data.usage;
      items.push({ key: String(chain), calls, unpriced_calls, input_tokens, cached_tokens, output_tokens, cost });
    }
  }
  return { items, next: seqs.length > limit ? String(seqs[limit - 1]) : null };
}

export const usageHandlers: Handlers<typeof usageOperations> = {
  async 'usage.list'(request, { parts, principal: { account } }) {
    const { team, by = 'team', from = '1970-01-01', to = '9999-12-31' } = request;
    const stream = team === undefined ? undefined : teamStream(account, team).id;
    const query = { account, stream, from: dayNumber(from), to: dayNumber(to) };
    await parts.runtime.projected(account);
    if (by === 'chain') {
      const before = numberAfter(request.after) || Infinity;
      return byChain(parts.store, { ...query, limit: request.limit ?? DEFAULT_PAGE }, before);
    }
    const [after] = request.after === undefined ? [] : positionAfter(request.after, [by === 'day' ? 0 : '']);
    return page(
      request,
      (limit) => readUsage(parts.store, { ...query, by, after, limit }),
      ({ key }) => opaque([key]),
      ({ key, ...totals }) => ({
        key: by === 'day' ? iso(Number(key) * DAY).slice(0, 10) : String(key) || '(deleted)',
        ...totals,
      }),
    );
  },
};
