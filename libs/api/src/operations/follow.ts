import { flag, integer, Optional } from '../fields.js';
import { OfTeam } from '../shapes.js';
import { EventView, TokenView } from './events.js';

export class FollowEvents extends OfTeam {
  @Optional(integer(), 'The `seq` of the last event that you have. Default 0.') after?: number;
  @Optional(flag, 'Also send fragments of answers that are still being written.') tokens?: boolean;
}

/** Exactly one of the two. */
export class Followed {
  @Optional(EventView) event?: EventView;
  @Optional(TokenView) token?: TokenView;
}
