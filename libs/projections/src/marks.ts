import type { ReadTable, Store } from '#lib/log';
import type { Instant, Seq } from '#lib/rules';
import type { Projection } from '#lib/runtime';
import type { Mark, TeamEvent } from '#lib/team';
import { CONTACTS, TEAM_CHAT } from './contacts.js';
import { chatOf } from './history.js';

/** The "needs you" marks. One that was cleared is empty. */
export const MARKS: ReadTable = { name: 'marks', key: ['chat'], set: ['account', 'seq', 'raised_at', 'mark'] };

export const marks: Projection<TeamEvent> = (event, rows) => {
  if (
    event.type !== 'attention.requested' &&
    event.type !== 'attention.cleared' &&
    event.type !== 'attention.dismissed'
  )
    return;
  const { seq, time, data } = event;
  if (event.type === 'attention.dismissed' && data.thread === undefined)
    return rows.put(CONTACTS, { chat: TEAM_CHAT, dismissed: seq });
  const mark = event.type === 'attention.requested' ? JSON.stringify(data) : '';
  rows.put(MARKS, { chat: chatOf(data.thread ?? ''), account: rows.stream.account, seq, raised_at: time, mark });
};

export interface MarkRow {
  stream: string;
  team: string;
  seq: Seq;
  raised_at: Instant;
  mark: Mark;
}

/** The account's marks, oldest first. */
export async function readMarks(
  store: Store,
  account: string,
  [raisedAt, stream, seq]: [raised_at: Instant, stream: string, seq: Seq],
  limit: number,
): Promise<MarkRow[]> {
  // With joins, Postgres reads every team of the installation for a few hundred marks.
  const rows = await store.sql<Omit<MarkRow, 'mark'> & { mark: string }>`
    SELECT m.stream, (SELECT name FROM streams WHERE id = m.stream) AS team, m.seq, m.raised_at, m.mark FROM marks m
    WHERE m.account = ${account} AND m.mark <> '' AND (
        SELECT t.gone = 0 AND m.seq > t.since AND m.seq > coalesce(t.dismissed, 0)
        FROM contacts t WHERE t.stream = m.stream AND t.chat = ${TEAM_CHAT})
      AND (SELECT name FROM streams WHERE id = m.stream) IS NOT NULL AND (m.raised_at, m.stream, m.seq) > (${raisedAt}, ${stream}, ${seq})
    ORDER BY m.raised_at, m.stream, m.seq LIMIT ${limit}`;
  return rows.map((row) => ({ ...row, mark: JSON.parse(row.mark) as Mark }));
}
