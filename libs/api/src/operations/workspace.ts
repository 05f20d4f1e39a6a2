import { Field, flag, integer, matching, oneOf, Optional, orNull, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, Nothing, OfTeam, Page } from '../shapes.js';

const path = text({ min: 1, max: 1024 });
const digest = matching(/^[\w-]{1,43}$/, 'must be an ID that the server gave');
const bytes = text();

export class AddToUpload {
  @Optional(digest, 'Left out, a new upload begins.') id?: string;
  @Optional(integer(), 'How many bytes were sent before. A part that is sent again changes nothing.') offset?: number;
  @Field(bytes, 'The next bytes, in base64. A mebibyte of them fits in a request.') data!: string;
}

export class UploadView {
  @Field(text()) id!: string;
  @Field(integer(), 'How many bytes it has so far.') size!: number;
}

/** Give one of `data` and `upload`. */
export class GivenFile {
  @Field(text({ min: 1, max: 200 }), "The file's name, with no folder.") name!: string;
  @Optional(bytes, 'Its bytes in base64, if they fit in the request.') data?: string;
  @Optional(digest, 'Or else the ID of an upload.') upload?: string;
}

export class AttachmentView {
  @Field(text()) name!: string;
  @Field(text(), 'As its content shows.') media_type!: string;
  @Field(integer()) size!: number;
  @Field([text()], 'Read each with `attachment.read`, in this order.') parts!: string[];
  @Optional(text(), 'Where a copy was put in the workspace.') path?: string;
}

export class ReadAttachment extends OfTeam {
  @Field(digest) part!: string;
}

export class AttachmentPart {
  @Field(bytes, 'In base64.') data!: string;
}

export class ListFiles extends OfTeam {
  @Optional(path, 'A folder of the workspace. Default: all of it.') path?: string;
  @Optional(text({ max: 20_000 }), 'The `next` of the previous page.') after?: string;
  @Optional(integer({ min: 1, max: 1000 }), 'Default 100.') limit?: number;
}

export class FileView {
  @Field(text(), 'From the root of the workspace.') path!: string;
  @Field(oneOf(['file', 'folder', 'link', 'other'])) type!: 'file' | 'folder' | 'link' | 'other';
  @Field(integer()) size!: number;
  @Field(time) modified!: string;
  @Field(text(), 'Differs whenever the file has changed.') version!: string;
}

export class FilePage extends Page {
  @Field([FileView]) items!: FileView[];
}

export class OfFile extends OfTeam {
  @Field(path, 'From the root of the workspace.') path!: string;
}

export class ReadFile extends OfFile {
  @Optional(integer(), 'The `next` of the previous part.') offset?: number;
}

export class FilePart {
  @Field(bytes, 'In base64.') data!: string;
  @Field(integer(), 'Of the whole file.') size!: number;
  @Field(text(), 'If it differs between parts, the file has changed meanwhile.') version!: string;
  @Field(orNull(integer()), 'Pass it as `offset` for the next part. Null on the last one.') next!: number | null;
}

export class WriteFile extends OfFile {
  @Optional(bytes, 'Its bytes in base64, if they fit in the request.') data?: string;
  @Optional(digest, 'Or else the ID of an upload.') upload?: string;
}

export class SandboxCheck {
  @Field(text(), 'The back end that the operator chose.') kind!: string;
  @Field(flag, 'Whether a command ran.') ok!: boolean;
  @Optional(text(), 'Why not, and what to do.') problem?: string;
}

export const workspaceOperations = {
  'upload.add': operation({
    summary: 'Send a file of up to 32 MiB in parts. It is kept for an hour, for other operations to name.',
    http: 'POST /v1/uploads',
    role: 'service',
    scope: 'account',
    input: AddToUpload,
    output: UploadView,
  }),
  'attachment.read': operation({
    summary: "Read a part of a message's attachment, or of an image that a tool returned.",
    http: 'GET /v1/teams/{team}/attachments/{part}',
    role: 'viewer',
    scope: 'team',
    input: ReadAttachment,
    output: AttachmentPart,
  }),
  'workspace.list': operation({
    summary: "List all that is in a team's workspace. `.git` and `node_modules` are entered only when named.",
    http: 'GET /v1/teams/{team}/workspace',
    role: 'viewer',
    scope: 'team',
    input: ListFiles,
    output: FilePage,
  }),
  'workspace.read': operation({
    summary: 'Read a file of the workspace, a part at a time.',
    http: 'GET /v1/teams/{team}/workspace/file',
    role: 'viewer',
    scope: 'team',
    input: ReadFile,
    output: FilePart,
  }),
  'workspace.write': operation({
    summary: 'Put a file in the workspace, in place of any that is there.',
    http: 'PUT /v1/teams/{team}/workspace/file',
    role: 'member',
    scope: 'team',
    input: WriteFile,
    output: Done,
  }),
  'workspace.delete': operation({
    summary: 'Delete a file or a whole folder of the workspace.',
    http: 'DELETE /v1/teams/{team}/workspace/file',
    role: 'member',
    scope: 'team',
    input: OfFile,
    output: Done,
  }),
  'sandbox.check': operation({
    summary: 'Try a command in the sandbox.',
    http: 'POST /v1/sandbox/check',
    role: 'owner',
    scope: 'account',
    input: Nothing,
    output: SandboxCheck,
  }),
};
