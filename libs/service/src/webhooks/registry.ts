import { randomBytes } from 'node:crypto';
import type { AddWebhook, WebhookFormat, WebhookTopic } from '#lib/api';
import { WEBHOOK_TOPICS } from '#lib/api';
import type { Store } from '#lib/log';
import { Refusal, type Instant } from '#lib/rules';
import { teamRules } from '#lib/team';
import { Sealer } from '../access/sealing.js';
import { newId } from '../access/tokens.js';

export interface Hook {
  id: string;
  account: string;
  name: string;
  format: WebhookFormat;
  /** Joined by commas. */
  topics: string;
  team: string | null;
  origin: string;
  sealed: string;
  created_at: Instant;
}

/** A URL is a secret as well: whoever has a Slack one can post with it. */
export interface Destination {
  url: string;
  secret?: string;
}

const MOST_WEBHOOKS = 20;

export function topicsOf({ topics }: Hook): WebhookTopic[] {
  return topics.split(',') as WebhookTopic[];
}

/** The accounts' webhooks. They are kept outside the log, with their URLs and keys encrypted. */
export class Registry {
  private readonly sealer: Sealer;

  constructor(
    private readonly store: Store,
    secret: string,
  ) {
    this.sealer = new Sealer(secret, 'webhooks');
  }

  async add(account: string, wanted: AddWebhook, now: Instant): Promise<Hook> {
    const { name, url, format = 'standard', events = WEBHOOK_TOPICS, team = null } = wanted;
    const others = await this.of(account);
    if (others.length >= MOST_WEBHOOKS)
      throw new Refusal('over_limit', `An account has at most ${MOST_WEBHOOKS} webhooks.`);
    if (others.length === 0) await this.skipHistory(account);
    const id = newId();
    const secret = format === 'standard' ? `whsec_${randomBytes(32).toString('base64')}` : undefined;
    const sealed = this.sealer.sealText(JSON.stringify({ url, secret }), id);
    const topics = WEBHOOK_TOPICS.filter((topic) => events.includes(topic)).join();
    const [hook] = await this.store.sql<Hook>`
      INSERT INTO webhooks
      VALUES (${id}, ${account}, ${name}, ${format}, ${topics}, ${team}, ${new URL(url).origin}, ${sealed}, ${now})
      ON CONFLICT DO NOTHING RETURNING *`;
    if (!hook)
      throw new Refusal('conflict', `There is already a webhook ${name}. Remove it first, or use another name.`);
    return hook;
  }

  of(account: string): Promise<Hook[]> {
    return this.store.sql<Hook>`SELECT * FROM webhooks WHERE account = ${account}`;
  }

  async require(account: string, name: string): Promise<Hook> {
    const [hook] = await this.store.sql<Hook>`SELECT * FROM webhooks WHERE account = ${account} AND name = ${name}`;
    if (!hook) throw new Refusal('not_found', `No webhook ${name}. List them with: muster webhook list.`);
    return hook;
  }

  async remove({ id }: Hook): Promise<void> {
    await this.store.sql`DELETE FROM webhooks WHERE id = ${id}`;
    await this.store.sql`DELETE FROM webhook_messages WHERE webhook = ${id}`;
  }

  open({ id, sealed }: Hook): Destination {
    try {
      return JSON.parse(this.sealer.openText(sealed, id)) as Destination;
    } catch {
      throw new Refusal(
        'conflict',
        'Its URL was stored under another MUSTER_SECRET. Remove the webhook and add it again.',
      );
    }
  }

  /** Spares reading all that the account's teams did before it had a webhook. */
  private async skipHistory(account: string): Promise<void> {
    await this.store.sql`
      INSERT INTO webhook_cursors (stream, seq)
      SELECT id, projected FROM streams WHERE account = ${account} AND kind = ${teamRules.kind} AND projected > 0
      ON CONFLICT (stream) DO UPDATE SET seq = excluded.seq, event_time = NULL`;
  }
}
