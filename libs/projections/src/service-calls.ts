import type { ReadTable, Store } from '#lib/log';
import type { Seq } from '#lib/rules';
import type { Projection } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';

export const SERVICE_CALLS: ReadTable = {
  name: 'service_calls',
  key: ['id'],
  set: ['account', 'tool', 'turn', 'offered_at', 'closed_at'],
};

export function isServiceCallEvent(
  event: TeamEvent,
): event is TeamEvent<'call.started' | 'call.taken' | 'call.abandoned'> {
  return (
    (event.type === 'call.started' || event.type === 'call.taken' || event.type === 'call.abandoned') &&
    event.data.kind === 'service'
  );
}

/** Lets a service find the calls that wait for it in all of an account's teams. The team decides who gets one. */
export const serviceCalls: Projection<TeamEvent> = (event, rows) => {
  if (!isServiceCallEvent(event)) return;
  const row = { account: rows.stream.account, turn: event.data.turn };
  if (event.type === 'call.started')
    rows.put(SERVICE_CALLS, { ...row, id: event.seq, tool: event.data.tool ?? '', offered_at: event.time });
  else rows.put(SERVICE_CALLS, { ...row, id: event.data.call, closed_at: event.time });
};

/** The calls to these tools that have waited longest. No team has more than a few places, so none hides the others. */
export function readOfferedCalls(
  store: Store,
  account: string,
  tools: string[],
): Promise<{ team: string; turn: Seq; call: Seq }[]> {
  return store.sql`
    SELECT team, turn, call FROM (
      SELECT s.name AS team, c.turn, c.id AS call, c.offered_at,
        row_number() OVER (PARTITION BY c.stream ORDER BY c.offered_at, c.id) AS place
      FROM service_calls c JOIN streams s ON s.id = c.stream
      WHERE c.account = ${account} AND c.tool IN (${() => tools}) AND c.closed_at IS NULL AND s.name IS NOT NULL
    ) AS waiting WHERE place <= 8 ORDER BY offered_at, call LIMIT 64`;
}
