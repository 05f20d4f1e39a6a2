import { decode, nextHash, type Head } from '#lib/log';
import { iso, Refusal, type Instant, type Seq } from '#lib/rules';
import { blobsNamedBy, requireBlob } from '../blobs.js';
import type { StoredLog } from '../stored-log.js';
import { aroundData, blobLine, closingLine, eventLine } from './format.js';
import type { Signer } from './signing.js';

const PAGE_CHARACTERS = 512 * 1024;

/** The last event that is already written, with its hash, and how many of the next one's blobs are. */
export type Written = Head & { blobs: number };

export interface ExportRange {
  /** Seq 0 at the start. */
  after: Written;
  /** Where the log stood when the export began, so that the export of a busy team ends. */
  through: Seq;
  /** When that was. It is the time that is signed. */
  began: Instant;
}

/** The next lines of an export. With no `next`, they end in the signed record. */
export async function exportPage(
  log: StoredLog,
  { after, through, began }: ExportRange,
  signer: Signer,
): Promise<{ lines: string[]; next?: Written }> {
  const lines: string[] = [];
  const attached = new Set<string>();
  let characters = 0;
  let joined = false;
  for await (const page of log.pages(after.seq)) {
    let { seq, hash } = page.from;
    for (const stored of page.lines) {
      joined ||= seq === after.seq && hash === after.hash;
      const last = { seq, hash };
      [seq, hash] = [seq + 1, nextHash(hash, stored)];
      if (seq <= after.seq) continue;
      if (!joined) throw lostPlace();
      const event = decode(stored);
      for (const [at, name] of blobsNamedBy(event).entries()) {
        if (attached.has(name) || (last.seq === after.seq && at < after.blobs)) continue;
        if (characters > PAGE_CHARACTERS) return { lines, next: { ...last, blobs: at } };
        attached.add(name);
        const blob = blobLine(log.stream, name, await requireBlob(log, name, seq));
        lines.push(blob);
        characters += blob.length;
      }
      const [before, behind] = aroundData(event);
      const line = eventLine(log.stream, event, stored.slice(before.length, -behind.length), hash);
      lines.push(line);
      if (seq === through) {
        const closing = [log.stream, { seq, hash }, iso(began), signer.publicKey] as const;
        return { lines: [...lines, closingLine(...closing, signer.sign(closingLine(...closing)))] };
      }
      if ((characters += line.length) > PAGE_CHARACTERS) return { lines, next: { seq, hash, blobs: 0 } };
    }
  }
  throw lostPlace();
}

function lostPlace(): Refusal {
  return new Refusal('conflict', 'That page does not follow from this log, which may have been erased. Export again.');
}
