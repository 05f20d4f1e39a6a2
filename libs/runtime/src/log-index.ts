import type { Store } from '#lib/log';
import type { Seq } from '#lib/rules';
import { LOG_INDEX } from './rows.js';

export interface Range {
  after?: Seq;
  before?: Seq;
  limit?: number;
  /** Take the last ones of the range instead of the first. They still come in the log's order. */
  latest?: boolean;
}

/** The positions of the events that were indexed under a name. */
export async function lookUp(
  store: Store,
  stream: string,
  name: string,
  range: Range,
  { name: table } = LOG_INDEX,
): Promise<Seq[]> {
  const { after = 0, before = Number.MAX_SAFE_INTEGER, limit = 1_000_000, latest = false } = range;
  const rows = await store.sql<{ seqs: string }>`
    SELECT seqs FROM ${() => table} WHERE stream = ${stream} AND name = ${name} AND last_seq > ${after} AND last_seq <= coalesce(
      (SELECT min(last_seq) FROM ${() => table} WHERE stream = ${stream} AND name = ${name} AND last_seq >= ${before}), ${before})
    ORDER BY last_seq ${() => (latest ? 'DESC' : 'ASC')} LIMIT ${limit + 1}`;
  if (latest) rows.reverse();
  const seqs = rows.flatMap((row) => row.seqs.split(',').map(Number)).filter((seq) => seq > after && seq < before);
  return latest ? seqs.slice(-limit) : seqs.slice(0, limit);
}
