import { hash } from 'node:crypto';
import type { AttachmentView, GivenFile } from '#lib/api';
import { attachmentOf, Folder, MOST_FILES, withTextsCut } from '#lib/files';
import { isRefusal, Refusal, RUNTIME } from '#lib/rules';
import { rehearse, type Attachment, type TeamEvent, type TeamInput, type TeamInputs } from '#lib/team';
import type { TeamContext } from '../handlers/context.js';
import { bytesOf, requireFile } from './uploads.js';

type Post = 'message.received' | 'bot_message.received' | 'room_message.received';

/** Posts a message with its files. They are stored only once the rules would take it, and not again for a repeat. */
export function postWithFiles<Type extends Post>(
  context: TeamContext,
  type: Type,
  message: TeamInputs[Type],
  given: GivenFile[] = [],
): Promise<TeamEvent[]> {
  if (given.length === 0) return context.change(type, message);
  const attachments: Attachment[] = [];
  const data = { ...message, attachments };
  return context.change(type, data, undefined, async () => {
    await context.read((team) =>
      rehearse(team, { type, data, actor: RUNTIME } as TeamInput, context.parts.clock.now()),
    );
    attachments.push(...(await attach(context, given)));
  });
}

/** Stores the files of a message that is about to be posted, and gives what its event should carry. */
async function attach(context: TeamContext, given: GivenFile[]): Promise<Attachment[]> {
  const { parts, host } = context;
  const { id: stream, account } = host.stream;
  const born = await context.read((team) => team.born);
  if (given.length > MOST_FILES) throw new Refusal('over_limit', `A message has at most ${MOST_FILES} attachments.`);
  const strange = given.find(({ name }) => /[/\\\p{Cc}]|^\.\.?$/u.test(name) || Buffer.byteLength(name) > 255);
  if (strange) throw new Refusal('invalid', `${JSON.stringify(strange.name)} is not a file's name without a folder.`);
  for (const file of given) await requireFile(parts, account, file);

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
