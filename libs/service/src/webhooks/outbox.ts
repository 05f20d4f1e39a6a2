import type { WebhookStatus, WebhookTopic } from '#lib/api';
import type { Store } from '#lib/log';
import type { Instant, Seq } from '#lib/rules';
import { DAY } from '#lib/team';
import { ANSWER_TIME, type Miss } from './posting.js';
import type { Hook } from './registry.js';

/** It names its event and holds none of its words, so erasing a team leaves none of them here. */
export interface Message {
  id: string;
  topic: WebhookTopic;
  team: string;
  stream: string;
  seq: Seq;
  event_time: Instant;
  status: WebhookStatus;
  attempts: number;
  /** When it is tried next, or was finished. */
  due: Instant;
  error: string | null;
}

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
/** The pause after each failed attempt: ten attempts in about two and a half days. */
const PAUSES = [5000, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 20 * HOUR, DAY];
/** How long a message belongs to the node that took it. If that node dies, any other then tries again. */
const CLAIM = 2 * ANSWER_TIME;
const KEPT = 7 * DAY;

/** The messages for webhooks, which any node may take and send. */
export class Outbox {
  constructor(private readonly store: Store) {}

  hooksWithWork(now: Instant): Promise<Hook[]> {
    return this.store.sql<Hook>`
      SELECT * FROM webhooks w
      WHERE EXISTS (SELECT 1 FROM webhook_messages WHERE webhook = w.id AND status = 'pending' AND due <= ${now})`;
  }

  /** The condition is repeated, because Postgres checks only the outer one again after waiting for another node. */
  take({ id }: Hook, now: Instant, limit: number): Promise<Message[]> {
    return this.store.sql<Message>`
      UPDATE webhook_messages SET due = ${now + CLAIM}, attempts = attempts + 1
      WHERE status = 'pending' AND due <= ${now} AND id IN (
        SELECT id FROM webhook_messages WHERE webhook = ${id} AND status = 'pending' AND due <= ${now}
        ORDER BY due, event_time, seq LIMIT ${limit})
      RETURNING *`;
  }

  async finish({ id, attempts }: Message, miss: Miss | undefined, now: Instant): Promise<void> {
    const pause = miss && !miss.final ? PAUSES[attempts - 1] : undefined;
    const status = !miss ? 'delivered' : pause === undefined ? 'failed' : 'pending';
    // Messages that failed together should not come back together.
    const wait = pause ? Math.max(pause * (1 + Math.random() / 10), Math.min(miss?.retryAfter ?? 0, DAY)) : 0;
    await this.store.sql`
      UPDATE webhook_messages SET status = ${status}, due = ${now + Math.round(wait)}, error = ${miss?.error ?? null}
      WHERE id = ${id} AND status = 'pending'`;
  }

  /** For an attempt that this node broke off, which is not the receiver's fault. */
  async handBack({ id }: Message, now: Instant): Promise<void> {
    await this.store.sql`
      UPDATE webhook_messages SET due = ${now}, attempts = attempts - 1 WHERE id = ${id} AND status = 'pending'`;
  }

  /** Gives how many there were. */
  async retry({ id }: Hook, now: Instant): Promise<number> {
    const again = await this.store.sql`
      UPDATE webhook_messages SET status = 'pending', due = ${now}, attempts = 0
      WHERE webhook = ${id} AND error IS NOT NULL RETURNING id`;
    return again.length;
  }

  async counts({ id }: Hook): Promise<{ pending: number; failed: number }> {
    const rows = await this.store.sql<{ status: WebhookStatus; messages: number }>`
      SELECT status, count(*) AS messages FROM webhook_messages
      WHERE webhook = ${id} AND status IN ('pending', 'failed') GROUP BY status`;
    const count = (wanted: WebhookStatus): number => rows.find(({ status }) => status === wanted)?.messages ?? 0;
    return { pending: count('pending'), failed: count('failed') };
  }

  list(
    hook: Hook,
    status: WebhookStatus | undefined,
    [time, id]: [Instant, string],
    limit: number,
  ): Promise<Message[]> {
    return this.store.sql<Message>`
      SELECT * FROM webhook_messages
      WHERE webhook = ${hook.id} AND status = coalesce(${status ?? null}, status) AND (event_time, id) < (${time}, ${id})
      ORDER BY event_time DESC, id DESC LIMIT ${limit}`;
  }

  async prune(now: Instant): Promise<void> {
    await this.store.sql`
      DELETE FROM webhook_messages
      WHERE (status <> 'pending' AND due < ${now - KEPT}) OR webhook NOT IN (SELECT id FROM webhooks)`;
  }
}
