import { Refusal, type Instant, type LogEvent, type RequestKey, type Seq } from '#lib/rules';
import { nameOf } from './rows.js';

export const KEY_LIFETIME = 24 * 60 * 60 * 1000;

export function requestName(key: string): string {
  return nameOf('request', key);
}

export function keyReused(key: string): Refusal {
  return new Refusal('key_reused', `The idempotency key ${JSON.stringify(key)} was used for another request.`);
}

/** Makes a request with a key take effect once. The log is the record; this covers what its index does not hold yet. */
export class RequestKeys<Event extends LogEvent> {
  private readonly recent = new Map<string, { events: Promise<Event[]>; seq: Seq }>();

  constructor(private readonly findInLog: (key: string) => Promise<Event[] | undefined>) {}

  /** The events that this key's first request gave, or those of `submit` if there was none. */
  async once(request: RequestKey, now: Instant, submit: () => Promise<Event[]>): Promise<Event[]> {
    const { key } = request;
    for (let earlier = this.recent.get(key); earlier; earlier = this.recent.get(key)) {
      // A request that was refused leaves its key free.
      const events = await earlier.events.catch(() => undefined);
      if (events && isFresh(events, now)) return checked(request, events);
      if (this.recent.get(key) === earlier) this.recent.delete(key);
    }
    const attempt = async (): Promise<Event[]> => {
      try {
        const logged = await this.findInLog(key);
        const events = logged && isFresh(logged, now) ? logged : await submit();
        if (events === logged) this.recent.delete(key);
        else entry.seq = events[0]?.seq ?? 0;
        return events;
      } catch (error) {
        this.recent.delete(key);
        throw error;
      }
    };
    const entry = { events: attempt(), seq: Infinity };
    this.recent.set(key, entry);
    return checked(request, await entry.events);
  }

  /** Forgets the keys that the index now has. */
  prune(projected: Seq): void {
    for (const [key, { seq }] of this.recent) if (seq <= projected) this.recent.delete(key);
  }
}

function isFresh([input]: LogEvent[], now: Instant): boolean {
  return now - (input?.time ?? 0) < KEY_LIFETIME;
}

function checked<Event extends LogEvent>(request: RequestKey, events: Event[]): Event[] {
  if (events[0]?.input?.request?.digest !== request.digest) throw keyReused(request.key);
  return events;
}
