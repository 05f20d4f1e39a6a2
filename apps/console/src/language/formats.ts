import { language, t } from './language.js';

type Time = string | number;

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

const dates = (options: Intl.DateTimeFormatOptions): ((time: Time) => string) => {
  const format = new Intl.DateTimeFormat(language, options);
  return (time) => format.format(new Date(time));
};

export const clock = dates({ timeStyle: 'short' });
export const exactClock = dates({ timeStyle: 'medium', hourCycle: 'h23' });
export const day = dates({ dateStyle: 'full' });
export const dayAndClock = dates({ dateStyle: 'medium', timeStyle: 'short' });
/** Usage is counted by days in UTC. */
export const utcDay = dates({ month: 'short', day: 'numeric', timeZone: 'UTC' });

export const whole = (value: number): string => value.toLocaleString(language);
export const compact = (value: number): string => value.toLocaleString(language, { notation: 'compact' });

/** The API counts money in millionths of a dollar. */
export const MILLION = 1_000_000;

export function dollars(millionths: number): string {
  const maximumFractionDigits = Math.abs(millionths) < MILLION ? 4 : 2;
  const style = { style: 'currency', currency: 'USD', currencyDisplay: 'narrowSymbol' } as const;
  return (millionths / MILLION).toLocaleString(language, { ...style, maximumFractionDigits });
}

function unitFor(ms: number): (typeof UNITS)[number] {
  return UNITS.find(([, size]) => Math.abs(ms) >= size) ?? UNITS[3];
}

export function duration(ms: number): string {
  const [unit, size] = ms < 1000 ? ['millisecond', 1] : unitFor(ms);
  return (ms / size).toLocaleString(language, { style: 'unit', unit, unitDisplay: 'narrow', maximumFractionDigits: 1 });
}

export function relative(time: Time, now: number): string {
  const ms = new Date(time).getTime() - now;
  if (ms > -60_000 && ms < 5000) return t('just now');
  const [unit, size] = unitFor(ms);
  return new Intl.RelativeTimeFormat(language, { style: 'narrow' }).format(Math.round(ms / size), unit);
}

/** The API calls every person `user`. */
export const speaker = (name: string): string => (name === 'user' ? t('You') : name);
