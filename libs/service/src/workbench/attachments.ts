import { hash } from 'node:crypto';
import type { AttachmentView, GivenFile } from '#lib/api';
import { contentOf, Folder, storeParts, type Content } from '#lib/files';
import { fairLength } from '#lib/json';
import { isRefusal, Refusal } from '#lib/rules';
import type { Attachment } from '#lib/team';
import type { TeamContext } from '../handlers/context.js';
import { bytesOf } from './uploads.js';

const MOST_ATTACHMENTS = 20;
/** Of all the attachments of a message. It leaves room in a context window of 32,000 tokens. */
const MOST_CHARACTERS = 60_000;

/** Stores the files of a message that is about to be posted, and gives what its event should carry. */
export async function attach(context: TeamContext, given: GivenFile[] = []): Promise<Attachment[] | undefined> {
  if (given.length === 0) return undefined;
  const { parts, host } = context;
  const { id: stream, account } = host.stream;
  const born = await context.read((team) => team.born);
  if (given.length > MOST_ATTACHMENTS)
    throw new Refusal('over_limit', `A message has at most ${MOST_ATTACHMENTS} attachments.`);
  const strange = given.find(({ name }) => /[/\\\p{Cc}]|^\.\.?$/u.test(name) || Buffer.byteLength(name) > 255);
  if (strange) throw new Refusal('invalid', `${JSON.stringify(strange.name)} is not a file's name without a folder.`);

  const { workbench } = parts.features;
  const workspace = workbench.workspaces.root && new Folder(await workbench.workspaceOf({ stream, team: { born } }));
  const attachments: Attachment[] = [];
  for (const { name, ...file } of given) {
    const data = await bytesOf(parts, account, file);
    const { mediaType, text, pictures } = await contentOf(data).catch(unreadablePdf);
    attachments.push({
      name,
      media_type: mediaType,
      size: data.length,
      parts: await storeParts(parts.store, stream, data),
      path: workspace ? await copyInto(workspace, name, data) : undefined,
      text: text?.slice(0, MOST_CHARACTERS + 1),
      pictures,
    });
  }
  const length = fairLength(
    attachments.map(({ text = '' }) => text),
    MOST_CHARACTERS,
  );
  return attachments.map((file) =>
    file.text && file.text.length > length ? { ...file, text: file.text.slice(0, length), cut: true } : file,
  );
}

/** A damaged or locked one is still delivered, as any file is that a model cannot read. */
function unreadablePdf(): Content {
  return { mediaType: 'application/pdf' };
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
