import type { Flaw, Verification } from '#lib/api';
import { origin } from '#lib/log';
import { isRefusal } from '#lib/rules';
import { blobsNamedIn, requireBlob } from './blobs.js';
import type { StoredLog } from './stored-log.js';

/** Damage is what a verification is there to find, so it is a result. Any other error stays one. */
export function flawOf(error: unknown): Flaw {
  if (!isRefusal(error, 'damaged')) throw error;
  return { ...error.details, message: error.message };
}

export async function verifyStored(log: StoredLog): Promise<Verification> {
  let whole = origin(log.stream);
  const checked = new Set<string>();
  try {
    for await (const { from, lines, head } of log.pages(0)) {
      for (const [index, line] of lines.entries()) {
        for (const name of blobsNamedIn(line)) {
          if (!checked.has(name)) await requireBlob(log, name, from.seq + index + 1);
          checked.add(name);
        }
      }
      whole = head;
    }
    return { ok: true, events: whole.seq, hash: whole.hash };
  } catch (error) {
    return { ok: false, events: whole.seq, hash: whole.hash, flaw: flawOf(error) };
  }
}
