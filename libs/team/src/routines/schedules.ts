import { Cron } from 'croner';
import { dateAt, Refusal, type Instant } from '#lib/rules';
import { readSpan, readTime, readWeekly } from './phrases.js';
import { Zone } from './zones.js';

export const DEFAULT_ZONE = 'UTC';

const FORMS =
  'Write five-field cron ("0 9 * * 1-5"), "every 2h", "weekdays at 9am", "every monday 9am", "in 30m" or an ISO time.';
const [SHORTEST, LONGEST] = [1000, 3660 * 86_400_000];
/** With a colon in it, croner would take it for a date and guess at what it means. */
const CRON = /^[\d*?][^ :]*( [^ :]+){4}$|^@[a-z]+$/;

export interface Timing {
  schedule: string;
  time_zone: string;
}

export interface Schedule {
  repeats: boolean;
  /** Its first firing if it is saved now. Null if that is past. */
  first(now: Instant): Instant | null;
  /** Its first firing after `now`, given that one was `due`. Slots between the two are left out. */
  next(due: Instant, now: Instant): Instant | null;
}

export function requireZone(name: string): Zone {
  const zone = Zone.named(name);
  if (zone) return zone;
  throw new Refusal('invalid', `${JSON.stringify(name)} is not a time zone. Use an IANA name, such as Europe/Berlin.`);
}

/** Reading cron costs more than all the rest of a firing. */
const read = new Map<string, Schedule>();
const MOST_KEPT = 1000;

/** Refuses what cannot be understood. */
export function scheduleOf({ schedule: written, time_zone }: Timing): Schedule {
  const key = `${time_zone}\n${written}`;
  const schedule = read.get(key) ?? readSchedule(written, requireZone(time_zone));
  if (read.size >= MOST_KEPT) read.clear();
  read.set(key, schedule);
  return schedule;
}

function readSchedule(written: string, zone: Zone): Schedule {
  const refusal = (why: string): Refusal => new Refusal('invalid', `The schedule ${JSON.stringify(written)} ${why}`);
  const phrase = written.normalize('NFKC').toLowerCase().trim().replace(/\s+/g, ' ');
  const time = readTime(phrase, zone);
  if (time !== undefined) return { repeats: false, first: (now) => (time > now ? time : null), next: () => null };

  const span = readSpan(phrase.replace(/^(?:every|in) /, ''));
  if (span !== undefined) {
    if (span < SHORTEST || span > LONGEST) throw refusal('must name a span from one second to ten years.');
    const repeats = !phrase.startsWith('in ');
    const next: Schedule['next'] = (due, now) => (repeats ? due + (Math.floor((now - due) / span) + 1) * span : null);
    return { repeats, first: (now) => now + span, next };
  }

  const pattern = readWeekly(phrase) ?? (CRON.test(phrase) ? phrase : undefined);
  if (pattern === undefined) throw refusal(`cannot be understood. ${FORMS}`);
  try {
    return calendar(new Cron(pattern, { utcOffset: 0, mode: '5-part' }), zone);
  } catch (error) {
    throw refusal(`is not valid cron: ${(error as Error).message.replace(/^\w+: |\.$/g, '')}.`);
  }
}

/** Cron only finds the next time on the wall, so that what a clock change means is decided in one place. */
function calendar(cron: Cron, zone: Zone): Schedule {
  const first = (now: Instant): Instant | null => {
    for (let wall = cron.nextRun(dateAt(zone.wallTime(now))); wall; wall = cron.nextRun(wall)) {
      const instant = zone.instant(wall.getTime());
      if (instant > now) return instant;
    }
    return null;
  };
  return { repeats: true, first, next: (_, now) => first(now) };
}

/** Refuses what cannot be understood or can never fire. */
export function firstFiring(timing: Timing, now: Instant): Instant {
  const schedule = scheduleOf(timing);
  const first = schedule.first(now);
  if (first !== null) return first;
  const why = schedule.repeats ? 'there is no such day' : 'that time has passed';
  throw new Refusal('invalid', `The schedule ${JSON.stringify(timing.schedule)} can never fire: ${why}.`);
}

/** `first` and the firings after it. */
export function firingsFrom(timing: Timing, first: Instant | null, count: number): Instant[] {
  const schedule = scheduleOf(timing);
  const firings: Instant[] = [];
  for (let at = first; at !== null && firings.length < count; at = schedule.next(at, at)) firings.push(at);
  return firings;
}
