import { Field, flag, integer, name, Optional, orNull, text } from './fields.js';

export const DEFAULT_PAGE = 100;

const after = text({ max: 500 });
const limit = integer({ min: 1, max: 1000 });
const AFTER = 'The `next` of the previous page.';

export class Nothing {}

export class Done {
  @Field(flag) ok!: true;
}

export class OfTeam {
  @Field(name, "The team's name.") team!: string;
}

export class PageRequest {
  @Optional(after, AFTER) after?: string;
  @Optional(limit, `Default ${DEFAULT_PAGE}.`) limit?: number;
}

export class TeamPageRequest extends OfTeam {
  @Optional(after, AFTER) after?: string;
  @Optional(limit, `Default ${DEFAULT_PAGE}.`) limit?: number;
}

export class Page {
  @Field(orNull(text()), 'Pass it as `after` for the next page. Null on the last one.') next!: string | null;
}
