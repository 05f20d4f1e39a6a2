import { damaged, decode, digest } from '#lib/log';
import type { LogEvent, Seq } from '#lib/rules';
import type { TeamEvent } from '#lib/team';
import type { Log } from './log.js';

const NAMES_BLOBS = 'prompt.changed';

export function blobsNamedBy(event: LogEvent): string[] {
  return event.type === NAMES_BLOBS ? (event as TeamEvent<typeof NAMES_BLOBS>).data.blobs : [];
}

/** The same for a stored line. Few name any, so most are not parsed. */
export function blobsNamedIn(line: string): string[] {
  return line.startsWith(`"${NAMES_BLOBS}"`, line.indexOf(',') + 1) ? blobsNamedBy(decode(line)) : [];
}

export function isNamed(content: string, name: string): boolean {
  return name !== '' && digest(content).startsWith(name);
}

/** A blob that event `seq` depends on, once it is shown to have its digest. */
export async function requireBlob(log: Log, name: string, seq: Seq): Promise<string> {
  const content = await log.blob(name);
  if (content === undefined) throw damaged(seq, `its prompt blob ${name} is missing`);
  if (!isNamed(content, name)) throw damaged(seq, `its prompt blob ${name} was changed`);
  return content;
}
