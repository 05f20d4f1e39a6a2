import { Field, flag, id, integer, Optional, text, time } from '../../fields.js';
import { operation } from '../../operation.js';
import { Nothing, OfTeam, Page } from '../../shapes.js';
import { TimelineEntry } from './history.js';

export class ExportRequest extends OfTeam {
  @Optional(text({ max: 2000 }), 'The `next` of the previous page.') after?: string;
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
  @Optional(text(), 'The name of the team that an export is of.') team?: string;
  @Optional(text(), "That team's ID, which tells it from one of the same name in another account.") id?: string;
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
  @Field(flag, 'False if history parts, or if none of it could be compared.') ok!: boolean;
  @Field(integer(), 'Inputs that were decided again, with the same result.') inputs!: number;
  @Field(integer(), 'Events that were compared and found the same.') events!: number;
  @Field(integer(), 'Events that earlier versions of the rules wrote. They were applied, not compared.')
  folded!: number;
  @Optional(Parting) parting?: Parting;
}

const reading = { role: 'viewer', scope: 'account' } as const;

export const proofOperations = {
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
    summary: "Check a team's hash chain, prompts and attachments.",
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
};
