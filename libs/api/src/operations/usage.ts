import { Field, integer, matching, name, oneOf, Optional, text } from '../fields.js';
import { operation } from '../operation.js';
import { Page, PageRequest } from '../shapes.js';

const day = matching(/^\d{4}-\d\d-\d\d$/, 'must be a day, such as 2027-01-31');

const GROUPS = ['team', 'agent', 'model', 'chain', 'day'] as const;

export class ListUsage extends PageRequest {
  @Optional(name, "Only this team's.") team?: string;
  @Optional(oneOf(GROUPS), 'Default: `team`. `chain` needs `team`, and gives its ended chains, latest first.')
  by?: (typeof GROUPS)[number];
  @Optional(day, 'The first day (UTC) to count.') from?: string;
  @Optional(day, 'The last day to count.') to?: string;
}

export class UsageLine {
  @Field(text(), 'The team, agent, model, chain or day. Among the models, a tool is `tool:NAME`.') key!: string;
  @Field(integer(), 'Answers of models, and calls of tools that have a price. For a chain, only the first.')
  calls!: number;
  @Field(integer(), 'Calls to models that have no price, and are not in `cost`.') unpriced_calls!: number;
  @Field(integer()) input_tokens!: number;
  @Field(integer()) cached_tokens!: number;
  @Field(integer()) output_tokens!: number;
  @Optional(integer(), 'The most that calls without an answer may have spent. Not kept for a chain.')
  assumed_tokens?: number;
  @Field(integer(), 'In millionths of a dollar, with what calls without an answer may have cost.') cost!: number;
}

export class UsagePage extends Page {
  @Field([UsageLine]) items!: UsageLine[];
}

export const usageOperations = {
  'usage.list': operation({
    summary: 'Sum up model calls, tokens and cost.',
    http: 'GET /v1/usage',
    role: 'viewer',
    scope: 'account',
    input: ListUsage,
    output: UsagePage,
  }),
};
