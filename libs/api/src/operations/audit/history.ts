import type { Json, JsonObject } from '#lib/json';
import { Field, flag, id, integer, json, name, object, oneOf, Optional, orNull, text, time } from '../../fields.js';
import { operation } from '../../operation.js';
import { OfTeam } from '../../shapes.js';
import { EventView } from '../events.js';
import { point, POINT, type Point } from './point.js';

export class TimelineRequest extends OfTeam {
  @Optional(integer(), 'The `seq` of the last event that you have. Default 0.') after?: number;
  @Optional(integer({ min: 1, max: 1000 }), 'Default 100.') limit?: number;
  @Optional(name, 'Only what this member did, or what was addressed to it.') agent?: string;
  @Optional(text({ min: 1, max: 500 }), 'Types or their nouns, with commas: `turn,state.written`.') type?: string;
  @Optional(id) chain?: number;
  @Optional(point, `From here on. ${POINT}`) since?: Point;
  @Optional(point, `Up to here. ${POINT}`) until?: Point;
}

export class TimelineEntry extends EventView {
  @Field(text(), 'The member or person that the sentence is about, or `muster`.') who!: string;
  @Field(text(), 'What happened, as the rest of a sentence that begins with `who`.') what!: string;
  @Field(oneOf(['speech', 'action', 'trouble', 'bookkeeping'])) tone!: 'speech' | 'action' | 'trouble' | 'bookkeeping';
}

export class Timeline {
  @Field([TimelineEntry], 'With a filter, a page may be empty and still have a `next`.') items!: TimelineEntry[];
  @Field(orNull(id), 'Pass it as `after` for the next page. Null on the last one.') next!: number | null;
  @Field(integer(), 'The last event that was looked at.') through!: number;
}

export class MomentRequest extends OfTeam {
  @Optional(point, `${POINT} Default: now.`) at?: Point;
}

export class MemberThen {
  @Field(text()) name!: string;
  @Optional(text()) model?: string;
  @Field([text()], 'One line for each open turn, and one for wakes that wait. Empty when idle.') doing!: string[];
  @Field(flag) paused!: boolean;
  @Field(object, 'Its entry in the team file.') profile!: JsonObject;
  @Field(object, 'Its private notes by name.') memory!: JsonObject;
}

export class StateThen {
  @Field(text()) key!: string;
  @Optional(text()) thread?: string;
  @Field(id) version!: number;
  @Field(text()) by!: string;
  @Field(json) value!: Json;
}

export class CooldownThen {
  @Field(text()) from!: string;
  @Field(text()) to!: string;
  @Field(text()) thread!: string;
  @Field(time) until!: string;
  @Field(integer(), 'Wakes that wait for it to end.') deferred!: number;
}

export class TaskThen {
  @Field(id) id!: number;
  @Field(text()) subject!: string;
  @Field(text()) status!: string;
  @Optional(text()) owner?: string;
  @Field([id]) blocked_by!: number[];
}

export class GateThen {
  @Field(id) id!: number;
  @Field(text()) agent!: string;
  @Field(text()) tool!: string;
  @Field(object) arguments!: JsonObject;
  @Field(time) expires_at!: string;
}

export class ChainThen {
  @Field(id) id!: number;
  @Field(text()) thread!: string;
  @Field(text()) status!: string;
  @Field(integer()) turns!: number;
}

export class Moment {
  @Field(orNull(text()), 'Null while there was no such team.') name!: string | null;
  @Field(integer()) seq!: number;
  @Field(time) time!: string;
  @Field(flag) paused!: boolean;
  @Field(object, 'The team file without its name and agents.') settings!: JsonObject;
  @Field(integer(), 'Tokens spent on that day (UTC) so far.') spent!: number;
  @Field([MemberThen]) members!: MemberThen[];
  @Field([ChainThen]) chains!: ChainThen[];
  @Field([StateThen]) state!: StateThen[];
  @Field([CooldownThen]) cooldowns!: CooldownThen[];
  @Field([TaskThen]) tasks!: TaskThen[];
  @Field([GateThen]) gates!: GateThen[];
}

export class DiffRequest extends OfTeam {
  @Field(point, POINT) from!: Point;
  @Optional(point, `${POINT} Default: now.`) to?: Point;
}

export class Change {
  @Field(oneOf(['team', 'members', 'chains', 'state', 'cooldowns', 'tasks', 'gates'])) section!: string;
  @Field(text(), 'Which member, key, task or other thing.') name!: string;
  @Optional(object, 'The fields that differ. Left out for a thing that is new.') before?: JsonObject;
  @Optional(object, 'Left out for a thing that has gone.') after?: JsonObject;
}

export class Diff {
  @Field(integer()) from!: number;
  @Field(integer()) to!: number;
  @Field([Change]) changes!: Change[];
}

export class OfEvent extends OfTeam {
  @Field(id) seq!: number;
}

export class StoppingRule {
  @Field(id, 'The mention.') seq!: number;
  @Field(text()) outcome!: string;
  @Field(text(), 'The setting or rule that decided it, such as `limits.depth`.') rule!: string;
  @Field(text()) explanation!: string;
}

export class Causes {
  @Field([TimelineEntry], 'From what began it to the event itself.') items!: TimelineEntry[];
  @Field([StoppingRule], 'For a mention, or a message with mentions: why each did not wake at once.')
  rules!: StoppingRule[];
}

export class RebuiltPrompt {
  @Field(id, 'The `model.answered` event.') seq!: number;
  @Field(text()) agent!: string;
  @Field(text()) model!: string;
  @Field(oneOf(['turn', 'summary'])) purpose!: 'turn' | 'summary';
  @Field(text()) system!: string;
  @Field([object]) tools!: object[];
  @Field([object], "In the AI SDK's provider-neutral form.") messages!: object[];
  @Field([object], 'What the model answered.') answer!: object[];
  @Field(text(), 'The digest that was logged when the request was sent.') digest!: string;
  @Field(flag, 'Whether the rebuilt request has that digest.') matches!: boolean;
}

const reading = { role: 'viewer', scope: 'account' } as const;

export const historyOperations = {
  'audit.log': operation({
    summary: "Read a team's events as sentences.",
    http: 'GET /v1/teams/{team}/audit/log',
    ...reading,
    input: TimelineRequest,
    output: Timeline,
  }),
  'audit.show': operation({
    summary: 'See a team as it was at an event or a time.',
    http: 'GET /v1/teams/{team}/audit/show',
    ...reading,
    input: MomentRequest,
    output: Moment,
  }),
  'audit.diff': operation({
    summary: 'List what changed in a team between two points.',
    http: 'GET /v1/teams/{team}/audit/diff',
    ...reading,
    input: DiffRequest,
    output: Diff,
  }),
  'audit.why': operation({
    summary: "Follow an event's causes back to what began it.",
    http: 'GET /v1/teams/{team}/audit/why/{seq}',
    ...reading,
    input: OfEvent,
    output: Causes,
  }),
  'audit.prompt': operation({
    summary: 'Rebuild the request that a model answered, and check it against its logged digest.',
    http: 'GET /v1/teams/{team}/audit/prompt/{seq}',
    ...reading,
    input: OfEvent,
    output: RebuiltPrompt,
  }),
};
