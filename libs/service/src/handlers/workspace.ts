import type { Stats } from 'node:fs';
import { DEFAULT_PAGE, type FileView, type workspaceOperations } from '#lib/api';
import { Folder, PART_BYTES, readPart, readRange, type Entry } from '#lib/files';
import { Refusal } from '#lib/rules';
import { addToUpload, bytesOf } from '../workbench/uploads.js';
import { DONE, type Handlers, type TeamContext } from './context.js';
import { opaque, positionAfter } from './paging.js';

async function workspaceOf(context: TeamContext): Promise<Folder> {
  const team = await context.read(({ born }) => ({ born }));
  return new Folder(await context.parts.features.workbench.workspaceOf({ stream: context.host.stream.id, team }));
}

function versionOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino}-${size}-${ctimeMs}`;
}

function fileView({ path, stats }: Entry): FileView {
  const type = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'other';
  // A command can set any time, also one that a date cannot hold.
  const modified = stats.mtime.toJSON() ?? stats.ctime.toJSON();
  return { path, type, size: stats.isFile() ? stats.size : 0, modified, version: versionOf(stats) };
}

export const workspaceHandlers: Handlers<typeof workspaceOperations> = {
  'upload.add': (part, { parts, principal }) => addToUpload(parts, principal.account, part),

  async 'attachment.read'({ part }, team) {
    await team.require();
    const data = await readPart(team.parts.store, team.host.stream.id, part);
    if (data === undefined) throw new Refusal('not_found', `No attachment of this team has the part ${part}.`);
    return { data };
  },

  async 'workspace.list'({ path = '.', after: cursor, limit = DEFAULT_PAGE }, team) {
    const workspace = await workspaceOf(team);
    const [after] = positionAfter(cursor, ['']);
    const items: FileView[] = [];
    await workspace.walk(path, (entry) => items.push(fileView(entry)) <= limit, { after });
    const isLast = items.splice(limit).length === 0;
    return { items, next: isLast ? null : opaque([items.at(-1)?.path ?? '']) };
  },

  'workspace.read': async ({ path, offset = 0 }, team) =>
    (await workspaceOf(team)).open(path, async (file, stats) => {
      const data = await readRange(file, offset, PART_BYTES);
      const next = offset + data.length;
      const version = versionOf(await file.stat());
      return { data: data.toString('base64'), size: stats.size, version, next: next < stats.size ? next : null };
    }),

  async 'workspace.write'({ path, data, upload }, team) {
    const workspace = await workspaceOf(team);
    await workspace.write(path, await bytesOf(team.parts, team.host.stream.account, { data, upload }));
    return DONE;
  },

  async 'workspace.delete'({ path }, team) {
    await (await workspaceOf(team)).remove(path);
    return DONE;
  },

  async 'sandbox.check'(_, { parts }) {
    const { workbench } = parts.features;
    const problem = await workbench.sandboxProblem();
    return { kind: workbench.sandbox.kind, ok: problem === undefined, problem };
  },
};
