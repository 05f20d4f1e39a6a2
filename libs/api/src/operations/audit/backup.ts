import type { JsonObject } from '#lib/json';
import { Field, id, integer, name, object, Optional, orNull, text } from '../../fields.js';
import { operation } from '../../operation.js';
import { Nothing, Page } from '../../shapes.js';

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
  @Optional(text({ max: 2000 }), 'The `next` of the previous page.') after?: string;
}

export class BackupPage extends Page {
  @Field([object]) items!: JsonObject[];
}

const operating = { role: 'operator', scope: 'account' } as const;

export const backupOperations = {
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
