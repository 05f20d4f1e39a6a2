import { Field, integer, matching, name, oneOf, Optional, text } from '../fields.js';
import { operation } from '../operation.js';
import { Page, PageRequest } from '../shapes.js';

const day = matching(/^\d{4}-\d\d-\d\d$/, 'must be a day, such as 2027-01-31');

export class ListUsage extends PageRequest {
  @Optional(name, "Only this team's.") team?: string;
  @Optional(oneOf(['team', 'agent', 'model', 'day']), 'Default: `team`.') by?: 'team' | 'agent' | 'model' | 'day';
  @Optional(day, 'The first day (UTC) to count.') from?: string;
  @Optional(day, 'The last day to count.') to?: string;
}

export class UsageLine {
  @Field(text(), 'The team, agent, model or day.') key!: string;
  @Field(integer()) calls!: number;
  @Field(integer(), 'Calls to models that have no price, and are not in `cost`.') unpriced_calls!: number;
  @Field(integer()) input_tokens!: number;
  @Field(integer()) cached_tokens!: number;
  @Field(integer()) output_tokens!: number;
  @Field(integer(), 'The most that calls without an answer may have spent.') assumed_tokens!: number;
  @Field(integer(), 'In millionths of a dollar.') cost!: number;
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
