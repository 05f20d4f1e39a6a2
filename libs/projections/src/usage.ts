import type { ReadTable, Store } from '#lib/log';
import type { Projection } from '#lib/runtime';
import { dayOf, type TeamEvent } from '#lib/team';

const NOTHING = {
  calls: 0,
  unpriced_calls: 0,
  input_tokens: 0,
  cached_tokens: 0,
  output_tokens: 0,
  assumed_tokens: 0,
  cost: 0,
};

export const USAGE: ReadTable = { name: 'usage', key: ['day', 'agent', 'model'], add: Object.keys(NOTHING) };

export type UsageTotals = typeof NOTHING;

const GROUPS = { team: 's.name', agent: 'u.agent', model: 'u.model', day: 'u.day' };

export const usage: Projection<TeamEvent> = (event, rows) => {
  if (event.type === 'model.answered' && event.data.lease === undefined) {
    const { agent, model, usage: tokens, cost, scripted } = event.data;
    rows.put(USAGE, {
      day: dayOf(event.time),
      agent,
      model,
      calls: 1,
      unpriced_calls: cost === undefined && !scripted ? 1 : 0,
      input_tokens: tokens.input,
      cached_tokens: tokens.cached,
      output_tokens: tokens.output,
      assumed_tokens: 0,
      cost: cost ?? 0,
    });
  } else if (event.type === 'usage.assumed') {
    const { agent, model = 'default', tokens, cost = 0 } = event.data;
    rows.put(USAGE, { ...NOTHING, day: dayOf(event.time), agent, model, assumed_tokens: tokens, cost });
  } else if (event.type === 'tool.charged') {
    const { agent, tool, cost, usage: tokens, unpriced } = event.data;
    rows.put(USAGE, {
      ...NOTHING,
      ...(tokens && { input_tokens: tokens.input, cached_tokens: tokens.cached, output_tokens: tokens.output }),
      day: dayOf(event.time),
      agent,
      model: `tool:${tool}`,
      calls: 1,
      unpriced_calls: unpriced ? 1 : 0,
      cost,
    });
  } else if (event.type === 'team.forked') {
    // The calls that a fork copied are the original's.
    rows.clear(USAGE);
  }
};

export interface UsageQuery {
  account: string;
  stream: string | undefined;
  by: keyof typeof GROUPS;
  /** Days since the epoch, both included. */
  from: number;
  to: number;
  /** The last key of the page before. */
  after: string | number | undefined;
  limit: number;
}

type UsageRow = UsageTotals & { key: string | number };

const SUMS = Object.keys(NOTHING)
  .map((column) => `CAST(sum(u.${column}) AS bigint) AS ${column}`)
  .join(', ');

/** A page by team reads those teams alone. The other groups are sums over every team. */
export async function readUsage(store: Store, query: UsageQuery): Promise<UsageRow[]> {
  const { account, stream, by, from, to, after, limit } = query;
  const [scope, key] = [(): string => (stream === undefined ? 's.account' : 's.id'), (): string => GROUPS[by]];
  const rows = await store.sql<UsageRow>`
    SELECT ${key} AS key, ${() => SUMS} FROM streams s JOIN usage u ON u.stream = s.id
    WHERE s.account = ${account} AND ${scope} = ${stream ?? account} AND u.day BETWEEN ${from} AND ${to}
      AND ${key} > ${after ?? (by === 'day' ? -1 : '')}
    GROUP BY 1 ORDER BY 1 LIMIT ${limit}`;
  if (by !== 'team' || after !== undefined) return rows;
  // Deleted teams have no name to be ordered by. They come first, with an empty key.
  const deleted = await store.sql<UsageRow>`
    SELECT '' AS key, ${() => SUMS} FROM streams s JOIN usage u ON u.stream = s.id
    WHERE s.account = ${account} AND ${scope} = ${stream ?? account} AND u.day BETWEEN ${from} AND ${to}
      AND s.name IS NULL
    GROUP BY s.name`;
  return [...deleted, ...rows].slice(0, limit);
}
