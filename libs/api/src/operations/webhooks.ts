import { Field, flag, id, integer, matching, name, oneOf, Optional, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, Page, PageRequest } from '../shapes.js';

export const WEBHOOK_TOPICS = ['chain.ended', 'routine.finished', 'approval.requested', 'attention.requested'] as const;
export type WebhookTopic = (typeof WEBHOOK_TOPICS)[number];

const FORMATS = ['standard', 'slack'] as const;
export type WebhookFormat = (typeof FORMATS)[number];

const STATUSES = ['pending', 'delivered', 'failed'] as const;
export type WebhookStatus = (typeof STATUSES)[number];

const hookName = matching(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, "_" or "-"');

export class OfWebhook {
  @Field(hookName) name!: string;
}

export class AddWebhook extends OfWebhook {
  @Field(text({ min: 1, max: 2000 }), 'It is stored encrypted, and only its origin is shown again.') url!: string;
  @Optional(oneOf(FORMATS), '`standard` (the default) is signed JSON, and `slack` is `{text}`.') format?: WebhookFormat;
  @Optional([oneOf(WEBHOOK_TOPICS)], 'Default: all.') events?: WebhookTopic[];
  @Optional(name, "Only this team's. Default: every team's.") team?: string;
}

export class WebhookLine {
  @Field(text()) name!: string;
  @Field(text(), 'The scheme, host and port of its URL.') origin!: string;
  @Field(oneOf(FORMATS)) format!: WebhookFormat;
  @Field([oneOf(WEBHOOK_TOPICS)]) events!: WebhookTopic[];
  @Optional(text()) team?: string;
  @Field(time) created_at!: string;
  @Field(integer(), 'Messages that are still being tried.') pending!: number;
  @Field(integer(), 'Messages that were given up in the last seven days.') failed!: number;
}

export class NewWebhook extends WebhookLine {
  @Optional(text(), 'For `standard`: the key that verifies its messages, shown only now.') secret?: string;
}

export class WebhookPage extends Page {
  @Field([WebhookLine]) items!: WebhookLine[];
}

export class WebhookTest {
  @Field(flag) delivered!: boolean;
  @Optional(text(), 'Why not.') error?: string;
}

export class ListWebhookMessages extends PageRequest {
  @Field(hookName) name!: string;
  @Optional(oneOf(STATUSES)) status?: WebhookStatus;
}

export class WebhookMessage {
  @Field(text(), 'Its `webhook-id`, the same on every attempt.') id!: string;
  @Field(oneOf(WEBHOOK_TOPICS)) type!: WebhookTopic;
  @Field(text()) team!: string;
  @Field(id, "The event in the team's log.") seq!: number;
  @Field(time, 'When that happened.') time!: string;
  @Field(oneOf(STATUSES)) status!: WebhookStatus;
  @Field(integer()) attempts!: number;
  @Optional(time) next_attempt?: string;
  @Optional(text(), 'Why the last attempt failed.') error?: string;
}

export class WebhookMessagePage extends Page {
  @Field([WebhookMessage]) items!: WebhookMessage[];
}

export class WebhookRetry {
  @Field(integer(), 'How many are sent again.') messages!: number;
}

const forOwner = { role: 'owner', scope: 'account' } as const;

export const webhookOperations = {
  'webhook.add': operation({
    summary: 'Have results, approvals and what needs you sent to a URL, from now on.',
    http: 'POST /v1/webhooks',
    ...forOwner,
    input: AddWebhook,
    output: NewWebhook,
  }),
  'webhook.list': operation({
    summary: "List the account's webhooks.",
    http: 'GET /v1/webhooks',
    ...forOwner,
    input: PageRequest,
    output: WebhookPage,
  }),
  'webhook.remove': operation({
    summary: 'Remove a webhook, with the messages that it has not been sent yet.',
    http: 'DELETE /v1/webhooks/{name}',
    ...forOwner,
    input: OfWebhook,
    output: Done,
  }),
  'webhook.test': operation({
    summary: 'Send a test message now, once, and say how that went.',
    http: 'POST /v1/webhooks/{name}/test',
    ...forOwner,
    input: OfWebhook,
    output: WebhookTest,
  }),
  'webhook.messages': operation({
    summary: "List a webhook's messages of the last seven days, latest first.",
    http: 'GET /v1/webhooks/{name}/messages',
    ...forOwner,
    input: ListWebhookMessages,
    output: WebhookMessagePage,
  }),
  'webhook.retry': operation({
    summary: 'Try now every message whose last attempt failed, those that were given up too.',
    http: 'POST /v1/webhooks/{name}/retry',
    ...forOwner,
    input: OfWebhook,
    output: WebhookRetry,
  }),
};
