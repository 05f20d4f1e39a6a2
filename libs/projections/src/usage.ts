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

const GROUPS = { team: "coalesce(s.name, '(deleted)')", agent: 'u.agent', model: 'u.model', day: 'u.day' };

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
      ...{ day: dayOf(event.time), agent, model: `tool:${tool}`, calls: 1, unpriced_calls: unpriced ? 1 : 0, cost },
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
  offset: number;
  limit: number;
}

export function readUsage(store: Store, query: UsageQuery): Promise<(UsageTotals & { key: string | number })[]> {
  const { account, stream, by, from, to, offset, limit } = query;
  const sums = Object.keys(NOTHING).map((column) => `CAST(sum(u.${column}) AS bigint) AS ${column}`);
  return store.sql`
    SELECT ${() => GROUPS[by]} AS key, ${() => sums.join(', ')} FROM streams s JOIN usage u ON u.stream = s.id
    WHERE s.account = ${account} AND ${() => (stream === undefined ? 's.account' : 's.id')} = ${stream ?? account}
      AND u.day BETWEEN ${from} AND ${to}
    GROUP BY 1 ORDER BY 1 LIMIT ${limit} OFFSET ${offset}`;
}
