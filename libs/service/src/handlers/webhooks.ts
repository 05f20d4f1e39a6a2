import type { WebhookLine, webhookOperations } from '#lib/api';
import { iso, Refusal } from '#lib/rules';
import { requireUsableUrl } from '../access/urls.js';
import { topicsOf, type Hook } from '../webhooks/registry.js';
import { DONE, type AccountContext, type Handlers } from './context.js';
import { opaque, page, pageByName, positionAfter } from './paging.js';

function hookOf(name: string, { parts, principal }: AccountContext): Promise<Hook> {
  return parts.features.webhooks.registry.require(principal.account, name);
}

async function lineOf(hook: Hook, { parts }: AccountContext): Promise<WebhookLine> {
  const { name, origin, format, team, created_at } = hook;
  const counts = await parts.features.webhooks.outbox.counts(hook);
  return {
    name,
    origin,
    format,
    events: topicsOf(hook),
    team: team ?? undefined,
    created_at: iso(created_at),
    ...counts,
  };
}

export const webhookHandlers: Handlers<typeof webhookOperations> = {
  async 'webhook.add'(wanted, context) {
    const { parts, principal } = context;
    const { webhooks } = parts.features;
    const { url, events, team } = wanted;
    requireUsableUrl(url, context, 'Have the receiver check the signature instead.');
    if (events?.length === 0) throw new Refusal('invalid', 'events must name at least one, or be left out for all.');
    // A misspelt name would otherwise give a webhook that never hears anything.
    if (team !== undefined) await context.toTeam('team.get', { team });
    const hook = await webhooks.registry.add(principal.account, wanted, parts.clock.now());
    webhooks.wake(principal.account);
    return { ...(await lineOf(hook, context)), secret: webhooks.registry.open(hook).secret };
  },

  async 'webhook.list'(request, context) {
    const hooks = await context.parts.features.webhooks.registry.of(context.principal.account);
    const lines = await Promise.all(hooks.map((hook) => lineOf(hook, context)));
    return pageByName(
      request,
      lines,
      ({ name }) => name,
      (line) => line,
    );
  },

  async 'webhook.remove'({ name }, context) {
    await context.parts.features.webhooks.registry.remove(await hookOf(name, context));
    return DONE;
  },

  async 'webhook.test'({ name }, context) {
    const miss = await context.parts.features.webhooks.test(await hookOf(name, context));
    return { delivered: !miss, error: miss?.error };
  },

  async 'webhook.messages'(request, context) {
    const hook = await hookOf(request.name, context);
    const after = positionAfter(request.after, [Number.MAX_SAFE_INTEGER, '']);
    return page(
      request,
      (limit) => context.parts.features.webhooks.outbox.list(hook, request.status, after, limit),
      ({ event_time, id }) => opaque([event_time, id]),
      ({ id, topic, team, seq, event_time, status, attempts, due, error }) => ({
        id,
        type: topic,
        team,
        seq,
        time: iso(event_time),
        status,
        attempts,
        next_attempt: status === 'pending' ? iso(due) : undefined,
        error: error ?? undefined,
      }),
    );
  },

  async 'webhook.retry'({ name }, context) {
    const { parts, principal } = context;
    const messages = await parts.features.webhooks.outbox.retry(await hookOf(name, context), parts.clock.now());
    parts.features.webhooks.wake(principal.account);
    return { messages };
  },
};
