import type { WebhookTopic } from '#lib/api';
import { eventsBetween, StoredLog } from '#lib/audit';
import { ACTIVE, digest, type Store, type StreamRef } from '#lib/log';
import type { Instant, LogEvent, Seq } from '#lib/rules';
import { teamRules, type TeamEvent } from '#lib/team';
import { teamStream } from '../handlers/context.js';
import { eventAt, hasTopic, newsOf } from './news.js';
import { topicsOf, type Hook } from './registry.js';

/** How far a team's log has been read. It is no read model, so rebuilding those sends nothing again. */
interface Cursor {
  seq: Seq;
  event_time: Instant | null;
}

/** The teams of accounts with a webhook whose logs have not been read to the end: among all, or those in memory. */
export function unreadStreams(store: Store, among: 'all' | 'active'): Promise<StreamRef[]> {
  // Adding nothing to the account keeps a planner from walking its teams in place of the few that are active.
  const which = (): string => (among === 'all' ? 's.account' : `s.due = ${ACTIVE} AND s.account || ''`);
  return store.sql<StreamRef>`
    SELECT s.id, s.kind, s.account, s.shard FROM streams s LEFT JOIN webhook_cursors c ON c.stream = s.id
    WHERE ${which} IN (SELECT account FROM webhooks) AND s.kind = ${teamRules.kind}
      AND s.projected <> coalesce(c.seq, 0)`;
}

/** An erased team's log begins again, and then the cursor no longer points at the event that it was left at. */
async function readSoFar(store: Store, stream: string): Promise<Seq> {
  const [cursor] = await store.sql<Cursor>`SELECT seq, event_time FROM webhook_cursors WHERE stream = ${stream}`;
  const event = cursor && (await eventAt(store, stream, cursor.seq));
  return event && event.time === (cursor.event_time ?? event.time) ? event.seq : 0;
}

/**
 * Makes a message for each webhook from what is new in a team's log. A message's ID follows from its event, and the
 * cursor moves last, so this may be cut off, repeated, or run on two nodes at once.
 */
export async function collect(store: Store, stream: StreamRef, hooks: Hook[], now: Instant): Promise<void> {
  const wanting = hooks.filter(({ team }) => team === null || teamStream(stream.account, team).id === stream.id);
  const [listed] = await store.sql<{ name: string | null }>`SELECT name FROM streams WHERE id = ${stream.id}`;
  const from = await readSoFar(store, stream.id);
  const log = await StoredLog.open(store, stream.id);
  let team = listed?.name ?? '';
  let found: TeamEvent<WebhookTopic>[] = [];
  let last: LogEvent | undefined;
  for await (const events of eventsBetween(log, from, await log.last())) {
    for (const event of events) {
      // What a fork has copied happened to the original.
      if (event.type === 'team.forked') found = [];
      if (event.type === 'team.deleted' || event.type === 'team.forked') team = (event.data as { name: string }).name;
      if (wanting.length > 0 && hasTopic(event)) found.push(event);
      last = event;
    }
  }
  for (const event of found) {
    const { type, seq, time } = event;
    const receivers = wanting.filter((hook) => hook.created_at <= time && topicsOf(hook).includes(type));
    if (receivers.length === 0 || !(await newsOf(store, stream.id, team, event))) continue;
    for (const hook of receivers) {
      const id = `msg_${digest(`${hook.id} ${stream.id} ${seq} ${time}`).slice(0, 24)}`;
      await store.sql`
        INSERT INTO webhook_messages
        VALUES (${id}, ${hook.id}, ${type}, ${team}, ${stream.id}, ${seq}, ${time}, 'pending', 0, ${now}, NULL)
        ON CONFLICT DO NOTHING`;
    }
  }
  if (!last) return;
  await store.sql`
    INSERT INTO webhook_cursors VALUES (${stream.id}, ${last.seq}, ${last.time})
    ON CONFLICT (stream) DO UPDATE SET seq = excluded.seq, event_time = excluded.event_time`;
}
