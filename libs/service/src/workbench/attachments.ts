import { hash } from 'node:crypto';
import type { AttachmentView, GivenFile } from '#lib/api';
import { attachmentOf, Folder, MOST_FILES, withTextsCut } from '#lib/files';
import { isRefusal, Refusal } from '#lib/rules';
import type { Attachment } from '#lib/team';
import type { TeamContext } from '../handlers/context.js';
import { bytesOf } from './uploads.js';

/** Stores the files of a message that is about to be posted, and gives what its event should carry. */
export async function attach(context: TeamContext, given: GivenFile[] = []): Promise<Attachment[] | undefined> {
  if (given.length === 0) return undefined;
  const { parts, host } = context;
  const { id: stream, account } = host.stream;
  const born = await context.read((team) => team.born);
  if (given.length > MOST_FILES) throw new Refusal('over_limit', `A message has at most ${MOST_FILES} attachments.`);
  const strange = given.find(({ name }) => /[/\\\p{Cc}]|^\.\.?$/u.test(name) || Buffer.byteLength(name) > 255);
  if (strange) throw new Refusal('invalid', `${JSON.stringify(strange.name)} is not a file's name without a folder.`);

  const { workbench } = parts.features;
  const workspace = workbench.workspaces.root && new Folder(await workbench.workspaceOf({ stream, team: { born } }));
  const attachments: Attachment[] = [];
  for (const { name, ...file } of given) {
    const data = await bytesOf(parts, account, file);
    const attachment = await attachmentOf(parts.store, stream, name, data);
    attachments.push({ ...attachment, path: workspace ? await copyInto(workspace, name, data) : undefined });
  }
  return withTextsCut(attachments);
}

/** Never replaces another file, since two threads may each be sent an invoice.pdf. */
async function copyInto(workspace: Folder, name: string, data: Buffer): Promise<string | undefined> {
  for (const path of [`attachments/${name}`, `attachments/${hash('sha256', data).slice(0, 12)}/${name}`]) {
    try {
      if (await workspace.write(path, data, { keep: true })) return path;
      if (data.equals(await workspace.read(path, data.length))) return path;
    } catch (error) {
      if (!isRefusal(error, 'invalid') && !isRefusal(error, 'over_limit')) throw error;
    }
  }
  return undefined;
}

export function attachmentViews(attachments: Attachment[] | undefined): AttachmentView[] | undefined {
  return attachments?.map(({ name, media_type, size, parts, path }) => ({ name, media_type, size, parts, path }));
}
