import { dateAt, iso, type Instant } from '#lib/rules';
import type { Zone } from './zones.js';

const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 604_800_000],
];

/** `30m`, `2 hours`, `1h30m`, `an hour` or `hour`, in milliseconds. */
export function readSpan(phrase: string): number | undefined {
  const counted = phrase.replace(/^(?:an? )?(?=[a-z]{3,}$)/, '1');
  if (!/^(?:\d+(?:\.\d+)? ?[a-z]+ ?)+$/.test(counted)) return undefined;
  let total = 0;
  for (const [, count, word = ''] of counted.matchAll(/([\d.]+) ?([a-z]+)/g))
    total += Number(count) * (UNITS.find(([unit]) => unit.test(word))?.[1] ?? NaN);
  return Number.isNaN(total) ? undefined : Math.round(total);
}

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_GROUPS = new Map([
  ['day', '0-6'],
  ['daily', '0-6'],
  ['weekday', '1-5'],
  ['weekend', '0,6'],
]);
const DAYS_AND_TIME = /^(?:every |on )?([a-z, ]+?)(?: at)? (noon|midnight|(\d\d?)(?::(\d\d))? ?([ap]m)?)$/;

/** `weekdays at 9am` or `every monday and friday 17:30`, as cron. */
export function readWeekly(phrase: string): string | undefined {
  const [, list = '', time, hours, minutes = '0', half] = DAYS_AND_TIME.exec(phrase) ?? [];
  const days = list.split(/,? and |, ?/).map(cronDay);
  const hour = time === 'noon' ? 12 : time === 'midnight' ? 0 : Number(hours);
  const isOnClock = half ? hour >= 1 && hour <= 12 : hour <= 23;
  if (!isOnClock || Number(minutes) > 59 || days.includes(undefined)) return undefined;
  return `${Number(minutes)} ${half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour} * * ${days.join()}`;
}

function cronDay(written: string): string | undefined {
  const word = written.replace(/s$/, '');
  const day = word.length < 3 ? -1 : DAYS.findIndex((name) => name.startsWith(word));
  return day < 0 ? DAY_GROUPS.get(word) : String(day);
}

const ISO = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** An ISO 8601 date or time. One without an offset is read in the zone. */
export function readTime(phrase: string, zone: Zone): Instant | undefined {
  const [, date, time = '00:00', seconds = '', offset] = ISO.exec(phrase) ?? [];
  const wall = dateAt(`${date}T${time}${seconds}Z`).getTime();
  // The parser would take 30 February for a day in March.
  if (Number.isNaN(wall) || !iso(wall).startsWith(`${date}T`)) return undefined;
  if (!offset) return zone.instant(wall);
  const [hours, minutes] = [Number(offset.slice(1, 3)), Number(offset.slice(3).replace(':', ''))];
  if (hours > 23 || minutes > 59) return undefined;
  return wall - (offset.startsWith('-') ? -60_000 : 60_000) * (hours * 60 + minutes);
}
