import { Field, id, integer, object, Optional, orNull, text, time, wait } from '../fields.js';
import { operation } from '../operation.js';
import { OfTeam } from '../shapes.js';

export class ListEvents extends OfTeam {
  @Optional(integer(), 'The `seq` of the last event that you have. Default 0.') after?: number;
  @Optional(integer({ min: 1, max: 1000 }), 'Default 100.') limit?: number;
  @Optional(wait, 'Hold the answer for up to this many seconds, until there is something to give.') wait?: number;
  @Optional(integer(), 'Also give the live tokens that follow this `id`. Begin with 0.') tokens_after?: number;
}

export class EventView {
  @Field(id) seq!: number;
  @Field(text()) type!: string;
  @Field(time) time!: string;
  @Field(orNull(id), 'The `seq` of the event that led to this one.') cause!: number | null;
  @Field(text(), 'Whose input led to it: `user:NAME`, `agent:NAME` or `muster`.') actor!: string;
  @Field(orNull(id)) chain!: number | null;
  @Field(object) data!: object;
}

export class TokenView {
  @Field(id) id!: number;
  @Field(integer(), 'It came after the event with this `seq`.') after!: number;
  @Field(id) chain!: number;
  @Field(id, 'Fragments of a call that fails are never posted.') call!: number;
  @Field(text()) agent!: string;
  @Field(text()) text!: string;
}

export class EventPage {
  @Field([EventView]) items!: EventView[];
  @Field(orNull(id), 'Pass it as `after` for the next page. Null when there is no later event yet.') next!:
    number | null;
  @Optional([TokenView], 'Fragments of answers that are still being written. They are not stored.')
  tokens?: TokenView[];
}

export const eventOperations = {
  'event.list': operation({
    summary:
      "Read a team's events. Over HTTP, `Accept: text/event-stream` follows them live, resumable by `Last-Event-ID`.",
    http: 'GET /v1/teams/{team}/events',
    role: 'viewer',
    scope: 'team',
    input: ListEvents,
    output: EventPage,
  }),
};
