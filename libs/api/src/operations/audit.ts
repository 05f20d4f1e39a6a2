import { ValidateBy } from 'class-validator';
import type { Json, JsonObject } from '#lib/json';
import { Field, flag, id, integer, json, name, object, oneOf, Optional, orNull, text, time } from '../fields.js';
import type { Scalar } from '../fields.js';
import { operation } from '../operation.js';
import { Nothing, OfTeam, Page } from '../shapes.js';
import { EventView } from './events.js';

/** An event's `seq`, or a time, which stands for the last event at or before it. */
export type Point = string | number;

const point: Scalar = {
  kind: 'string',
  schema: { type: ['string', 'integer'], examples: [42, '2027-01-31T09:30:00Z'] },
  constraints: [
    (options) =>
      ValidateBy(
        { name: 'point', validator: { validate: (value) => ['string', 'number'].includes(typeof value) } },
        { ...options, message: "must be an event's number or a time" },
      ),
  ],
};
const POINT = "An event's `seq`, or an ISO time (UTC unless it has an offset).";
const cursor = text({ max: 2000 });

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

export class ExportRequest extends OfTeam {
  @Optional(cursor, 'The `next` of the previous page.') after?: string;
}

export class ExportPage extends Page {
  @Field([text()], 'Lines of the export. Write each as it is, with a line feed.') items!: string[];
}

export class SigningKey {
  @Field(text(), 'The Ed25519 public key, in base64url.') key!: string;
}

export class Flaw {
  @Optional(id, 'The first event that cannot be trusted.') seq?: number;
  @Optional(id, 'In an export, the line.') line?: number;
  @Field(text()) message!: string;
}

export class Verification {
  @Field(flag) ok!: boolean;
  @Field(integer(), 'How many events are shown to be whole.') events!: number;
  @Field(text(), 'The hash that covers them.') hash!: string;
  @Optional(text(), "An export's signer.") key?: string;
  @Optional(time) signed_at?: string;
  @Optional(Flaw) flaw?: Flaw;
}

export class ReplayRequest extends OfTeam {
  @Optional(text({ min: 1, max: 1000 }), 'What if? Settings with commas: `limits.depth=2,budget.daily_tokens=5000`.')
  set?: string;
}

export class Parting {
  @Field(id, 'The first event that differs.') seq!: number;
  @Field(TimelineEntry, 'The input that was being decided.') input!: TimelineEntry;
  @Field([TimelineEntry], 'What the log has from there to the next input.') recorded!: TimelineEntry[];
  @Field([TimelineEntry], 'What the rules gave instead.') replayed!: TimelineEntry[];
  @Optional(text(), 'Why the rules did not take the input at all.') refusal?: string;
}

export class Replay {
  @Field(flag) ok!: boolean;
  @Field(integer(), 'Inputs that were decided again, with the same result.') inputs!: number;
  @Field(integer(), 'Events that were compared and found the same.') events!: number;
  @Field(integer(), 'Events that another version of the rules wrote. They were applied, not compared.') folded!: number;
  @Optional(Parting) parting?: Parting;
}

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
  @Optional(cursor, 'The `next` of the previous answer.') after?: string;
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

export class StreamCut {
  @Field(text()) id!: string;
  @Field(text()) kind!: string;
  @Field(text()) account!: string;
  @Field(integer()) shard!: number;
  @Field(orNull(text())) name!: string | null;
  @Field(id) seq!: number;
  @Field(text()) hash!: string;
}

export class BackupPlan {
  @Field(text(), "The public signing key, by which a restore knows the installation's secret.") key!: string;
  @Field([text()]) migrations!: string[];
  @Field([text()], 'The tables to read, in this order.') tables!: string[];
  @Field([StreamCut], 'Where every log stood at one instant.') streams!: StreamCut[];
}

export class BackupPageRequest {
  @Field(name) table!: string;
  @Optional(cursor, 'The `next` of the previous page.') after?: string;
}

export class BackupPage extends Page {
  @Field([object]) items!: JsonObject[];
}

const reading = { role: 'viewer', scope: 'account' } as const;
const owning = { role: 'owner', scope: 'team' } as const;
const operating = { role: 'operator', scope: 'account' } as const;

export const auditOperations = {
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
  'audit.export': operation({
    summary: "Read a team's signed export, a page at a time.",
    http: 'GET /v1/teams/{team}/audit/export',
    ...reading,
    input: ExportRequest,
    output: ExportPage,
  }),
  'audit.key': operation({
    summary: 'Get the public key that this installation signs exports with.',
    http: 'GET /v1/audit/key',
    ...reading,
    input: Nothing,
    output: SigningKey,
  }),
  'audit.verify': operation({
    summary: "Check a team's hash chain and prompt blobs.",
    http: 'GET /v1/teams/{team}/audit/verify',
    ...reading,
    input: OfTeam,
    output: Verification,
  }),
  'audit.replay': operation({
    summary: "Decide a team's recorded inputs again, calling no model and no tool, and compare the events.",
    http: 'GET /v1/teams/{team}/audit/replay',
    ...reading,
    input: ReplayRequest,
    output: Replay,
  }),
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
    ...operating,
    input: RebuildRequest,
    output: Rebuilt,
  }),
  'backup.plan': operation({
    summary: 'Begin a backup: fix the instant that it is of.',
    http: 'GET /v1/backup',
    ...operating,
    input: Nothing,
    output: BackupPlan,
  }),
  'backup.read': operation({
    summary: 'Read a page of a table for a backup.',
    http: 'GET /v1/backup/{table}',
    ...operating,
    input: BackupPageRequest,
    output: BackupPage,
  }),
};
