import { damaged, decode, digest } from '#lib/log';
import type { LogEvent, Seq } from '#lib/rules';
import type { TeamEvent } from '#lib/team';
import type { Log } from './log.js';

const NAMES_BLOBS = 'prompt.changed';
/** Their `attachments` are Muster's own. In any other event, a field of that name may be a user's. */
const CARRY_FILES = ['message.posted', 'message.carried', 'tool.returned'];

export function blobsNamedBy(event: LogEvent): string[] {
  if (event.type === NAMES_BLOBS) return (event as TeamEvent<typeof NAMES_BLOBS>).data.blobs;
  if (!CARRY_FILES.includes(event.type)) return [];
  return (event as TeamEvent<'message.posted'>).data.attachments?.flatMap(({ parts }) => parts) ?? [];
}

/** The same for a stored line. Few name any, so most are not parsed. */
export function blobsNamedIn(line: string): string[] {
  const mayName = line.startsWith(`"${NAMES_BLOBS}"`, line.indexOf(',') + 1) || line.includes('"attachments":');
  return mayName ? blobsNamedBy(decode(line)) : [];
}

export function isNamed(content: string, name: string): boolean {
  return name !== '' && digest(content).startsWith(name);
}

/** A blob that event `seq` depends on, once it is shown to have its digest. */
export async function requireBlob(log: Log, name: string, seq: Seq): Promise<string> {
  const content = await log.blob(name);
  if (content === undefined) throw damaged(seq, `its attachment or prompt blob ${name} is missing`);
  if (!isNamed(content, name)) throw damaged(seq, `its attachment or prompt blob ${name} was changed`);
  return content;
}
