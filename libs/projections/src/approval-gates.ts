import type { ReadTable, Store } from '#lib/log';
import type { Instant, Seq } from '#lib/rules';
import type { Projection } from '#lib/runtime';
import type { TeamEvent, TeamEvents } from '#lib/team';

export const APPROVAL_GATES: ReadTable = {
  name: 'approval_gates',
  key: ['id'],
  set: ['account', 'opened_at', 'request', 'verdict'],
};

export interface GateRow {
  id: Seq;
  stream: string;
  team: string;
  opened_at: Instant;
  request: TeamEvents['approval.requested'] & { chain: Seq };
  verdict: TeamEvents['approval.decided'] | undefined;
}

type StoredGate = Omit<GateRow, 'request' | 'verdict'> & { request: string; verdict: string | null };

/** Where a page of the inbox ends. */
export type GateCursor = [opened_at: Instant, stream: string, id: Seq];

export const approvalGates: Projection<TeamEvent> = (event, rows) => {
  const { account } = rows.stream;
  if (event.type === 'approval.requested') {
    const request = JSON.stringify({ ...event.data, chain: event.chain });
    rows.put(APPROVAL_GATES, { id: event.seq, account, opened_at: event.time, request });
  } else if (event.type === 'approval.decided') {
    rows.put(APPROVAL_GATES, { id: event.data.approval, account, verdict: JSON.stringify(event.data) });
  }
};

function parse(row: StoredGate): GateRow {
  const verdict = row.verdict === null ? undefined : (JSON.parse(row.verdict) as GateRow['verdict']);
  return { ...row, request: JSON.parse(row.request) as GateRow['request'], verdict };
}

/** The open gates of an account, or of one of its teams, oldest first. */
export async function readOpenGates(
  store: Store,
  account: string,
  stream: string | undefined,
  [openedAt, afterStream, afterId]: GateCursor,
  limit: number,
): Promise<GateRow[]> {
  const rows = await store.sql<StoredGate>`
    SELECT g.id, g.stream, s.name AS team, g.opened_at, g.request, g.verdict FROM approval_gates g JOIN streams s ON s.id = g.stream
    WHERE g.account = ${account} AND g.verdict IS NULL AND g.stream = coalesce(${stream ?? null}, g.stream)
      AND (g.opened_at, g.stream, g.id) > (${openedAt}, ${afterStream}, ${afterId})
    ORDER BY g.opened_at, g.stream, g.id LIMIT ${limit}`;
  return rows.map(parse);
}

export async function readGate(store: Store, stream: string, id: Seq): Promise<GateRow | undefined> {
  const [row] = await store.sql<StoredGate>`
    SELECT g.id, g.stream, s.name AS team, g.opened_at, g.request, g.verdict FROM approval_gates g JOIN streams s ON s.id = g.stream
    WHERE g.stream = ${stream} AND g.id = ${id}`;
  return row && parse(row);
}
