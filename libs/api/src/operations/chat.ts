import type { Json, JsonObject } from '#lib/json';
import { OUTCOMES } from '#lib/team';
import { Field, flag, id, integer, json, name, object, oneOf, Optional, text, thread, time, wait } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, TeamPageRequest } from '../shapes.js';
import { AttachmentView, GivenFile } from './workspace.js';

const CHAIN_STATUSES = ['running', 'waiting', 'settled', 'failed', 'bounded', 'stopped'] as const;

export class PostMessage extends OfTeam {
  @Field(text({ min: 1 })) text!: string;
  @Optional(name, 'The member to wake. With it, the text is not searched for mentions.') to?: string;
  @Optional(thread, 'A conversation of its own. Default: `main`.') thread?: string;
  @Optional([GivenFile], 'Up to 20 files of up to 32 MiB each.') attachments?: GivenFile[];
  @Optional(object, 'Goes to every outside tool of the chain. No model can change it.') metadata?: JsonObject;
  @Optional(object, "A JSON Schema that the chain's result must match.") output_schema?: JsonObject;
  @Optional(wait, 'Hold the answer for up to this many seconds, until the chain has ended.') wait?: number;
}

export class MentionView {
  @Field(text()) to!: string;
  @Field(oneOf(OUTCOMES)) outcome!: (typeof OUTCOMES)[number];
}

export class ListMessages extends TeamPageRequest {
  @Optional(thread, 'Default: `main`.') thread?: string;
  @Optional(flag, 'Start with the latest page, and page backwards.') latest?: boolean;
}

export class MessageView {
  @Field(id) id!: number;
  @Field(id) chain!: number;
  @Field(text(), 'A member, or `user`.') author!: string;
  @Field(text()) text!: string;
  @Field(text()) thread!: string;
  @Field(time) time!: string;
  @Optional([AttachmentView]) attachments?: AttachmentView[];
  @Optional(id) in_reply_to?: number;
  @Optional(flag, 'The runtime wrote it.') notice?: boolean;
  @Optional(flag, 'A script wrote it, not a model.') scripted?: boolean;
}

export class MessagePage extends Page {
  @Field([MessageView]) items!: MessageView[];
}

export class OfChain extends OfTeam {
  @Field(id) chain!: number;
}

export class GetChain extends OfChain {
  @Optional(wait, 'Hold the answer for up to this many seconds, until the chain has ended.') wait?: number;
}

export class ChainUsageView {
  @Field(integer()) turns!: number;
  @Field(integer()) model_calls!: number;
  @Field(integer(), 'Input that was not read from a cache.') input_tokens!: number;
  @Field(integer()) cached_tokens!: number;
  @Field(integer()) output_tokens!: number;
  @Field(integer(), 'In millionths of a dollar.') cost!: number;
  @Field(integer(), 'Calls to models that have no price, and are not in `cost`.') unpriced_calls!: number;
  @Field(integer()) scripted_calls!: number;
}

export class ChainView {
  @Field(id) id!: number;
  @Field(oneOf(CHAIN_STATUSES), '`waiting`: nothing moves until a person acts.')
  status!: (typeof CHAIN_STATUSES)[number];
  @Field(json, 'Text, or JSON if the message gave an `output_schema`. Null until the chain has ended.') result!: Json;
  @Field(ChainUsageView) usage!: ChainUsageView;
  @Optional(text(), 'Why it did not settle.') reason?: string;
  @Optional([text()], 'What was open when it was bounded or stopped.') cancelled?: string[];
}

export class Posted {
  @Field(id, "The message's ID, which is also the `seq` of its event.") id!: number;
  @Field(id) chain!: number;
  @Field([MentionView]) mentions!: MentionView[];
  @Optional(ChainView, 'With `wait`: the chain, if it ended in time. Otherwise ask `chain.get`.') ended?: ChainView;
}

export const chatOperations = {
  'message.post': operation({
    summary: 'Post a message, which starts a chain. Without `wait`, it answers once the message is durable.',
    http: 'POST /v1/teams/{team}/messages',
    role: 'service',
    scope: 'team',
    input: PostMessage,
    output: Posted,
  }),
  'message.list': operation({
    summary: 'Read a thread of the team chat.',
    http: 'GET /v1/teams/{team}/messages',
    role: 'viewer',
    scope: 'team',
    input: ListMessages,
    output: MessagePage,
  }),
  'chain.get': operation({
    summary: "Give a chain's status, result and usage.",
    http: 'GET /v1/teams/{team}/chains/{chain}',
    role: 'viewer',
    scope: 'team',
    input: GetChain,
    output: ChainView,
  }),
  'chain.stop': operation({
    summary: 'Cancel all that a chain has open.',
    http: 'POST /v1/teams/{team}/chains/{chain}/stop',
    role: 'service',
    scope: 'team',
    input: OfChain,
    output: Done,
  }),
};
