import { DELIVERY_ENDINGS } from '#lib/team';
import { Field, flag, id, oneOf, Optional, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { OfTeam, Page, TeamPageRequest } from '../shapes.js';

const DELIVERY_STATUSES = ['deferred', 'queued', ...DELIVERY_ENDINGS] as const;

export class DeliveryView {
  @Field(id, 'The `delivery_id` that `message_agent` gave.') id!: number;
  @Field(id) chain!: number;
  @Field(text()) from!: string;
  @Field(text(), 'An address: `name`, `team/name` or `peer:name`.') to!: string;
  @Field(text()) text!: string;
  @Field(time) time!: string;
  @Field(oneOf(DELIVERY_STATUSES), '`deferred`: it waits for a cooldown. `queued`: it waits for the reply.')
  status!: (typeof DELIVERY_STATUSES)[number];
  @Optional(text()) reply?: string;
  @Optional(text(), 'Why it failed or was cancelled.') reason?: string;
}

export class ListDeliveries extends TeamPageRequest {
  @Optional(flag, 'Only those that have not ended.') open?: boolean;
}

export class DeliveryPage extends Page {
  @Field([DeliveryView]) items!: DeliveryView[];
}

export class OfDelivery extends OfTeam {
  @Field(id) delivery!: number;
}

export const deliveryOperations = {
  'delivery.list': operation({
    summary: "List what a team's members have sent with message_agent, the latest first.",
    http: 'GET /v1/teams/{team}/deliveries',
    role: 'viewer',
    scope: 'team',
    input: ListDeliveries,
    output: DeliveryPage,
  }),
  'delivery.get': operation({
    summary: 'Show a delivery, and its reply or failure.',
    http: 'GET /v1/teams/{team}/deliveries/{delivery}',
    role: 'viewer',
    scope: 'team',
    input: OfDelivery,
    output: DeliveryView,
  }),
};
