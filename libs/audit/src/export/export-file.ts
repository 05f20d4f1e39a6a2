import { createReadStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import type { Verification } from '#lib/api';
import { decode } from '#lib/log';
import { known, Refusal, type LogEvent, type Seq } from '#lib/rules';
import { linesOf } from '../lines.js';
import type { Log, Page } from '../log.js';
import { flawOf } from '../verify.js';
import { Checker, type Place } from './checking.js';
import { SOURCE } from './format.js';
import { readAhead } from './reading-ahead.js';

const CHUNK_BYTES = 256 * 1024;
/** A smaller file is read before a thread has started. */
const LARGE_BYTES = 16 * 1024 * 1024;
const KEPT_PAGES = 16;
const BOM = Buffer.from('\ufeff');

/** Where a page begins. */
interface Mark {
  offset: number;
  place?: Place;
}

interface FilePage extends Page {
  mark: Mark;
  blobs: Map<string, string>;
}

interface Index {
  marks: Mark[];
  blobs: Map<string, Mark>;
  last: Seq;
}

/** An export on disk. Whatever is read from it has been checked, and only a few pages are ever in memory. */
export class ExportFile implements Log {
  private index: Promise<Index> | undefined;
  private readonly blobNames = new Set<string>();
  private readonly kept = new Map<Mark, FilePage>();

  private constructor(
    private readonly path: string,
    private readonly start: Mark,
  ) {}

  static async open(path: string): Promise<ExportFile> {
    const first = await firstBytes(path);
    const offset = first.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0;
    // Any of the first lines will do, so that a damaged one is not taken for a file of another kind.
    if (first.includes(`"source":"${SOURCE}`)) return new ExportFile(path, { offset });
    const advice = first.includes(Buffer.from(SOURCE, 'utf16le'))
      ? 'It was saved as UTF-16. Convert it to UTF-8, or export again with --out'
      : 'Make one with: muster audit export TEAM';
    throw new Refusal('invalid', `${path} is ${first.length === 0 ? 'empty' : 'not a Muster export'}. ${advice}.`);
  }

  /** `pinned` is the public key that must have signed it. */
  async verify(pinned?: string): Promise<Verification> {
    const checker = new Checker(new Set());
    const whole = (): { events: Seq; hash: string } => ({
      events: checker.place.head.seq,
      hash: checker.place.head.hash,
    });
    try {
      const pages = this.read(this.start, checker);
      while (!(await pages.next()).done);
      const { key, time } = checker.finish();
      const found = { ...whole(), key, signed_at: time, team: checker.team, id: checker.place.stream };
      if (pinned === undefined || pinned === key) return { ok: true, ...found };
      return { ok: false, ...found, flaw: { message: `It was signed with the key ${key}, not with ${pinned}.` } };
    } catch (error) {
      return { ok: false, ...whole(), flaw: flawOf(error) };
    }
  }

  /** Anyone can hash and sign a file of their own, so the data of its events may have any shape. */
  async distrust<T>(reading: Promise<T>): Promise<T> {
    return reading.catch((cause: Error) => {
      // Refusals and the system's errors have a code, and say enough.
      if ('code' in cause) throw cause;
      const message = `${this.path} has an event whose data is not what this Muster writes: ${cause.message}`;
      throw new Refusal('damaged', message, undefined, { cause });
    });
  }

  async last(): Promise<Seq> {
    return (await this.indexed()).last;
  }

  async *pages(after: Seq): AsyncGenerator<Page> {
    if (after > 0) yield* this.read(await this.markOf(after + 1));
    else yield* (await stat(this.path)).size < LARGE_BYTES ? this.readHere() : readAhead(this.path);
  }

  /** From the start, in this thread. */
  readHere(): AsyncGenerator<Page> {
    return this.read(this.start);
  }

  async at(seqs: Seq[]): Promise<LogEvent[]> {
    const events: LogEvent[] = [];
    for (const seq of seqs) {
      const { from, lines } = await this.page(await this.markOf(seq));
      events.push(decode(known(lines[seq - from.seq - 1], `event ${seq}`)));
    }
    return events;
  }

  async blob(digest: string): Promise<string | undefined> {
    const mark = (await this.indexed()).blobs.get(digest);
    return mark && (await this.page(mark)).blobs.get(digest);
  }

  snapshot(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  private async *read(mark: Mark, checker = new Checker(this.blobNames, mark.place)): AsyncGenerator<FilePage> {
    const input = createReadStream(this.path, { start: mark.offset, highWaterMark: CHUNK_BYTES });
    for await (const chunk of linesOf(input)) {
      const lines: string[] = [];
      const blobs = new Map<string, string>();
      const from = checker.place.head;
      for (const line of chunk.lines) {
        const taken = checker.take(line);
        if (typeof taken === 'string') lines.push(taken);
        else if (taken) blobs.set(taken.digest, taken.content);
      }
      yield { from, lines, head: checker.place.head, mark, blobs };
      mark = { offset: mark.offset + chunk.bytes, place: { ...checker.place } };
    }
    checker.finish();
  }

  private indexed(): Promise<Index> {
    return (this.index ??= (async () => {
      const index: Index = { marks: [], blobs: new Map(), last: 0 };
      for await (const { mark, lines, blobs, head } of this.read(this.start)) {
        if (lines.length > 0) index.marks.push(mark);
        for (const digest of blobs.keys()) index.blobs.set(digest, mark);
        index.last = head.seq;
      }
      return index;
    })());
  }

  private async markOf(seq: Seq): Promise<Mark> {
    const { marks } = await this.indexed();
    return marks.findLast(({ place }) => (place?.head.seq ?? 0) < seq) ?? this.start;
  }

  /** A read from the mark may break the file into other chunks, so it takes all up to the next mark. */
  private async page(mark: Mark): Promise<FilePage> {
    const cached = this.kept.get(mark);
    if (cached) return cached;
    const end = (await this.indexed()).marks.find(({ offset }) => offset > mark.offset)?.offset ?? Infinity;
    const parts: FilePage[] = [];
    for await (const part of this.read(mark)) {
      if (part.mark.offset >= end) break;
      parts.push(part);
    }
    const page = {
      ...known(parts[0], 'page'),
      lines: parts.flatMap(({ lines }) => lines),
      blobs: new Map(parts.flatMap(({ blobs }) => [...blobs])),
    };
    this.kept.set(mark, page);
    if (this.kept.size > KEPT_PAGES) this.kept.delete(this.kept.keys().next().value as Mark);
    return page;
  }
}

async function firstBytes(path: string): Promise<Buffer> {
  const found = await stat(path).catch((error: unknown) => unreadable(path, error));
  if (!found.isFile()) throw new Refusal('invalid', `${path} is not a file. Save the export in one, and name that.`);
  const file = await open(path).catch((error: unknown) => unreadable(path, error));
  try {
    const { buffer, bytesRead } = await file.read({ position: 0 }).catch((error: unknown) => unreadable(path, error));
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

function unreadable(path: string, cause: unknown): never {
  throw new Refusal('invalid', `Cannot read ${path}: ${(cause as Error).message}.`, undefined, { cause });
}
