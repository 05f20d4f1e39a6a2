import { Field, id, integer, name, Optional, text } from '../../fields.js';
import { operation } from '../../operation.js';
import { OfTeam, Page } from '../../shapes.js';
import { point, POINT, type Point } from './point.js';

export class ForkRequest {
  @Field(name, 'The name of the new team, which must never have been used.') team!: string;
  @Field(name, 'The team to fork.') from!: string;
  @Optional(point, `${POINT} Default: now.`) at?: Point;
}

export class Forked {
  @Field(text()) team!: string;
  @Field(id, 'The last event that was copied. An input is never parted from its consequences.') at!: number;
}

export class Erased {
  @Field(integer(), 'How many events the log had.') events!: number;
  @Field(text(), 'Its last hash, by which an export is known to be of all of it.') hash!: string;
}

export class RebuildRequest {
  @Optional(text({ max: 2000 }), 'The `next` of the previous answer.') after?: string;
}

export class RebuiltTeam {
  @Field(integer()) events!: number;
}

export class Rebuilt extends Page {
  @Field(integer()) streams!: number;
  @Field(integer()) events!: number;
  @Field(integer(), 'Streams other than teams that were left as they are, because another node holds them.')
  elsewhere!: number;
  @Field([text()], 'Streams that were left as they are, because their log is damaged.') damaged!: string[];
}

const owning = { role: 'owner', scope: 'team' } as const;

export const rewritingOperations = {
  'audit.fork': operation({
    summary: "Create a paused team that goes on from a point in another team's history.",
    http: 'POST /v1/teams/{team}/fork-of',
    ...owning,
    input: ForkRequest,
    output: Forked,
  }),
  'team.erase': operation({
    summary: "Destroy a team's log and all that follows from it, and leave a record of that. It cannot be undone.",
    http: 'POST /v1/teams/{team}/erase',
    ...owning,
    input: OfTeam,
    output: Erased,
  }),
  'team.rebuild': operation({
    summary: "Drop one team's snapshots and read models, and build them again from its log.",
    http: 'POST /v1/teams/{team}/rebuild',
    ...owning,
    input: OfTeam,
    output: RebuiltTeam,
  }),
  'audit.rebuild': operation({
    summary:
      'Rebuild the snapshots and read models of every stream of every account. Repeat it while `next` is not null.',
    http: 'POST /v1/audit/rebuild',
    role: 'operator',
    scope: 'account',
    input: RebuildRequest,
    output: Rebuilt,
  }),
};
