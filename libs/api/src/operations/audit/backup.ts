import type { JsonObject } from '#lib/json';
import { Field, id, integer, name, object, oneOf, Optional, orNull, text } from '../../fields.js';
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

export class BackupFilesRequest {
  @Optional(text({ max: 100_000 }), 'The `next` of the previous page.') after?: string;
}

export class BackupFile {
  @Field(text(), 'From the root of all workspaces. A folder comes before what is in it.') path!: string;
  @Field(oneOf(['folder', 'file', 'link', 'unreadable'])) type!: 'folder' | 'file' | 'link' | 'unreadable';
  @Optional(integer(), "A file's permissions.") mode?: number;
  @Optional(integer(), 'Where in the file this part begins.') offset?: number;
  @Optional(text(), 'A part of the file, in base64.') data?: string;
  @Optional(text(), 'What the link says.') target?: string;
}

export class BackupFiles extends Page {
  @Field([BackupFile]) items!: BackupFile[];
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
  'backup.files': operation({
    summary: "Read a page of the teams' files for a backup.",
    http: 'GET /v1/backup-files',
    ...operating,
    input: BackupFilesRequest,
    output: BackupFiles,
  }),
};
