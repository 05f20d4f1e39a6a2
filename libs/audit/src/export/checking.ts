import { nextHash, origin, type Head } from '#lib/log';
import { Refusal, type Seq } from '#lib/rules';
import { blobsNamedBy, isNamed } from '../blobs.js';
import { aroundData, BLOB, blobLine, CLOSING, closingLine, dataOf, eventFrom, eventLine, SOURCE } from './format.js';
import type { Attributes } from './format.js';
import { isSignedBy } from './signing.js';

/** All that is needed to go on checking from some line. */
export interface Place {
  line: number;
  stream: string;
  head: Head;
}

const NAMING = ['team.created', 'team.forked', 'team.erased'];

function parse(line: string): Attributes | undefined {
  try {
    const attributes = JSON.parse(line) as Attributes;
    const { id, source } = attributes;
    for (const name in attributes)
      if (name !== 'data' && typeof attributes[name as 'id'] === 'object') return undefined;
    return typeof id === 'string' && typeof source === 'string' ? attributes : undefined;
  } catch {
    return undefined;
  }
}

/** Checks an export's lines one after another. Each `damaged` refusal names the event and the line. */
export class Checker {
  place: Place;
  signed: { key: string; time: string } | undefined;
  /** What the team was last called. A fork's log begins under the name of its original. */
  team: string | undefined;
  /** The event that should have come next. Whether it was moved or dropped shows only further on. */
  private gap: { seq: Seq; line: number; found: Seq } | undefined;
  private unclaimed: string[] = [];
  private unreadable: Refusal | undefined;

  /** `blobs` are those that the file is known to have. */
  constructor(
    private readonly blobs: Set<string>,
    place: Place = { line: 0, stream: '', head: { seq: 0, hash: '' } },
  ) {
    this.place = { ...place };
  }

  /** Gives an event's stored line, or a blob. */
  take(line: string): string | { digest: string; content: string } | undefined {
    const { place } = this;
    place.line++;
    if (line === '') return undefined;
    if (this.unreadable) throw this.unreadable;
    const attributes = parse(line);
    if (this.gap) return this.search(this.gap, attributes);
    if (this.signed) throw this.flaw('Something was added after the signed record', { seq: undefined });
    if (!attributes) return void (this.unreadable = this.changed('the line cannot be read'));
    if (place.stream === '') {
      place.stream = attributes.source.slice(SOURCE.length);
      place.head = origin(place.stream);
    }
    if (attributes.type === BLOB) return this.blob(line, attributes);
    return attributes.type === CLOSING ? this.closing(line, attributes) : this.event(line, attributes);
  }

  /** Call it at the end of the file. */
  finish(): { key: string; time: string } {
    const { gap, signed, unreadable, place } = this;
    if (gap) throw this.flaw(`Event ${gap.seq} was dropped: event ${gap.found} stands in its place`, gap);
    if (signed) return signed;
    const how = unreadable ? 'its last line cannot be read' : 'it has no signed record';
    throw this.flaw(`The export is cut off after event ${place.head.seq}: ${how}`);
  }

  private event(line: string, attributes: Attributes): string | undefined {
    const { place } = this;
    const event = eventFrom(attributes, place.head.seq + 1);
    const [[before, behind], data] = [aroundData(event), dataOf(line)];
    const stored = before + data + behind;
    const hash = nextHash(place.head.hash, stored);
    const found = Number(attributes.id);
    if (hash !== attributes.hash) {
      if (found > event.seq) return void (this.gap = { seq: event.seq, line: place.line, found });
      if (found < event.seq) throw this.flaw(`Event ${found} comes a second time, where event ${event.seq} should be`);
      throw this.changed('it does not match its hash');
    }
    if (Number.isNaN(event.time) || line !== eventLine(place.stream, event, data, hash))
      throw this.changed('the line shows something that was not hashed');

    const named = blobsNamedBy(event);
    const missing = named.find((name) => !this.blobs.has(name));
    if (missing) throw this.flaw(`The attachment or prompt blob ${missing} of event ${event.seq} was dropped`);
    this.claim(named);
    if (NAMING.includes(event.type)) this.team = (event.data as { name?: string } | null)?.name;
    place.head = { seq: event.seq, hash };
    return stored;
  }

  private blob(line: string, { id: digest }: Attributes): { digest: string; content: string } {
    const content = dataOf(line);
    if (!isNamed(content, digest) || line !== blobLine(this.place.stream, digest, content))
      throw this.flaw(`An attachment or prompt blob of event ${this.place.head.seq + 1} was changed`);
    this.blobs.add(digest);
    this.unclaimed.push(digest);
    return { digest, content };
  }

  /** Nothing but the event that follows it vouches for a blob. */
  private claim(named: string[]): void {
    const stray = this.unclaimed.find((name) => !named.includes(name));
    if (stray)
      throw this.flaw(`The blob ${stray} stands before event ${this.place.head.seq + 1}, which does not name it`);
    this.unclaimed = [];
  }

  private closing(line: string, { time, key, signature, data }: Attributes): undefined {
    const { stream, head } = this.place;
    const events = Number((data as { events?: unknown } | null)?.events);
    if (events > head.seq) {
      throw this.flaw(`Event ${head.seq + 1} was dropped: the events end here, and the signed record counts ${events}`);
    }
    this.claim([]);
    const isWhole = line === closingLine(stream, head, time, key, signature);
    if (!isWhole || !isSignedBy(String(key), closingLine(stream, head, time, key), String(signature))) {
      throw this.flaw('The signature does not hold: the signed record or the whole chain was rewritten', {
        seq: undefined,
      });
    }
    this.signed = { key, time };
    return undefined;
  }

  private search(gap: { seq: Seq; line: number }, attributes: Attributes | undefined): undefined {
    if (attributes?.id !== String(gap.seq)) return undefined;
    throw this.flaw(`Event ${gap.seq} was moved to line ${this.place.line} from its place`, gap);
  }

  private changed(how: string): Refusal {
    return this.flaw(`Event ${this.place.head.seq + 1} was changed: ${how}`);
  }

  private flaw(what: string, at: { seq?: Seq; line?: number } = {}): Refusal {
    const { seq, line } = { seq: this.place.head.seq + 1, line: this.place.line, ...at };
    return new Refusal('damaged', `${what} (line ${line}).`, { seq, line });
  }
}
