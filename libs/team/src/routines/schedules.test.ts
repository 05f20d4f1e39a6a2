import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { firingsFrom, firstFiring } from './schedules.js';

const MONDAY = '2027-01-04T12:00:00Z';

function firings(schedule, time_zone = 'UTC', after = MONDAY, count = 3) {
  const timing = { schedule, time_zone };
  const instants = firingsFrom(timing, firstFiring(timing, Date.parse(after)), count);
  return instants.map((at) => new Date(at).toISOString().slice(5, 16)).join(' ');
}

it.each([
  ['30m', '01-04T12:30 01-04T13:00 01-04T13:30'],
  ['every 2h', '01-04T14:00 01-04T16:00 01-04T18:00'],
  ['Every  2 Hours', '01-04T14:00 01-04T16:00 01-04T18:00'],
  ['every hour', '01-04T13:00 01-04T14:00 01-04T15:00'],
  ['every 1h30m', '01-04T13:30 01-04T15:00 01-04T16:30'],
  ['３０ｍ', '01-04T12:30 01-04T13:00 01-04T13:30'],
  ['in 30m', '01-04T12:30'],
  ['in an hour', '01-04T13:00'],
  ['weekdays at 9am', '01-05T09:00 01-06T09:00 01-07T09:00'],
  ['weekends at noon', '01-09T12:00 01-10T12:00 01-16T12:00'],
  ['every monday 9am', '01-11T09:00 01-18T09:00 01-25T09:00'],
  ['every tues, thursday and Sundays at 5:30 pm', '01-05T17:30 01-07T17:30 01-10T17:30'],
  ['every day at 12am', '01-05T00:00 01-06T00:00 01-07T00:00'],
  ['daily 12pm', '01-05T12:00 01-06T12:00 01-07T12:00'],
  ['daily at 23:05', '01-04T23:05 01-05T23:05 01-06T23:05'],
  ['*/20 12 * * *', '01-04T12:20 01-04T12:40 01-05T12:00'],
  ['0 9 * JAN sat,7', '01-09T09:00 01-10T09:00 01-16T09:00'],
  ['0 9 6 * 5', '01-06T09:00 01-08T09:00 01-15T09:00'],
  ['0 0 31 * *', '01-31T00:00 03-31T00:00 05-31T00:00'],
  ['2027-02-01T09:00:00Z', '02-01T09:00'],
  ['2027-02-01T09:00:00.000-03:30', '02-01T12:30'],
  ['2027-02-01', '02-01T00:00'],
])('reads %j', (schedule, expected) => expect(firings(schedule)).toBe(expected));

it('reads a time without an offset in the zone, and one with an offset as it stands', () => {
  expect(firings('2027-02-01 09:00', 'Asia/Kathmandu')).toBe('02-01T03:15');
  expect(firings('2027-02-01T09:00+01:00', 'Asia/Kathmandu')).toBe('02-01T08:00');
  expect(firings('2027-03-28T02:30', 'europe/berlin')).toBe('03-28T01:00');
});

it.each([
  ...['sometimes', 'every', 'in', '9am', '30', '-5m', '1 month', 'every monday', 'every monday at 13pm'],
  ...[
    'daily at 24:00',
    'daily at 9:60',
    'funday at 9am',
    '* * * *',
    '* * * * * *',
    '2027-02-30T09:00',
    '2027-02-01T25:00',
  ],
  ...['constructor at 9am', 'every 2h\0', '1 jan 2030 10:00 pm', '0 9:00 * * *'],
])('does not understand %j', (schedule) => expect(() => firings(schedule)).toThrow('cannot be understood. Write'));

it.each([
  ['61 * * * *', 'is not valid cron: Invalid value for minute: 61.'],
  ['*/0 * * * *', 'is not valid cron'],
  ['0 0 30 2 *', 'can never fire: there is no such day.'],
  ['2026-01-01T00:00Z', 'can never fire: that time has passed.'],
  ['every 0m', 'from one second to ten years'],
  ['in 9999 weeks', 'from one second to ten years'],
])('refuses %j', (schedule, why) => expect(() => firings(schedule)).toThrow(why));

it.each(['Mars/Olympus', '+01:00', 'Europe/Berlin '])('refuses the zone %j', (zone) =>
  expect(() => firings('1h', zone)).toThrow('is not a time zone'),
);

it.each([
  // A skipped time fires when the gap ends.
  ['30 2 * * *', 'Europe/Berlin', '2027-03-27T00:00Z', '03-27T01:30 03-28T01:00 03-29T00:30'],
  ['30 2 * * *', 'America/New_York', '2027-03-13T00:00Z', '03-13T07:30 03-14T07:00 03-15T06:30'],
  ['30 2 * * *', 'Australia/Sydney', '2027-10-01T00:00Z', '10-01T16:30 10-02T16:00 10-03T15:30'],
  ['15 2 * * *', 'Australia/Lord_Howe', '2027-10-01T00:00Z', '10-01T15:45 10-02T15:30 10-03T15:15'],
  ['daily at midnight', 'America/Santiago', '2027-09-04T00:00Z', '09-04T04:00 09-05T04:00 09-06T03:00'],
  ['*/30 * * * *', 'Europe/Berlin', '2027-03-28T00:15Z', '03-28T00:30 03-28T01:00 03-28T01:30'],
  // Samoa left out 30 December 2011.
  ['daily at 9am', 'Pacific/Apia', '2011-12-29T00:00Z', '12-29T19:00 12-30T10:00 12-30T19:00'],
  // A repeated time fires the first time only, also when it is saved in between.
  ['30 2 * * *', 'Europe/Berlin', '2027-10-30T00:00Z', '10-30T00:30 10-31T00:30 11-01T01:30'],
  ['30 2 * * *', 'Europe/Berlin', '2027-10-31T01:10Z', '11-01T01:30 11-02T01:30 11-03T01:30'],
  ['30 1 * * *', 'America/New_York', '2027-11-06T00:00Z', '11-06T05:30 11-07T05:30 11-08T06:30'],
  ['45 1 * * *', 'Australia/Lord_Howe', '2027-04-02T00:00Z', '04-02T14:45 04-03T14:45 04-04T15:15'],
  ['0 * * * *', 'Europe/Berlin', '2027-10-30T22:30Z', '10-30T23:00 10-31T00:00 10-31T02:00'],
  // A span is time that has passed, whatever the clocks say.
  ['every 24h', 'Europe/Berlin', '2027-03-26T08:00Z', '03-27T08:00 03-28T08:00 03-29T08:00'],
])('fires %j in %s from %s', (schedule, zone, after, expected) =>
  expect(firings(schedule, zone, after)).toBe(expected),
);

it('fires a daily routine once on each day of a year, in any zone', () => {
  const zones = [
    'Europe/Dublin',
    'America/St_Johns',
    'America/Havana',
    'Africa/Casablanca',
    'Pacific/Chatham',
    'Antarctica/Troll',
  ];
  const property = fc.property(fc.constantFrom(...zones), fc.nat(3), fc.nat(59), (timeZone, hour, minute) => {
    const timing = { schedule: `${minute} ${hour} * * *`, time_zone: timeZone };
    const calendar = new Intl.DateTimeFormat('sv-SE', { timeZone });
    const days = firingsFrom(timing, firstFiring(timing, Date.parse(MONDAY)), 366).map((at) =>
      Date.parse(calendar.format(at)),
    );
    expect(days).toEqual(days.map((_, n) => days[0] + n * 86_400_000));
  });
  fc.assert(property, { seed: 6, numRuns: 30 });
});

it("does not depend on the machine's zone or locale", () => {
  const built = new URL('../../../../dist/libs/team/src/routines/schedules.js', import.meta.url);
  const timings = ['30 2 * * *', 'FRIDAYS AT MIDNIGHT', '2027-03-14T02:30'].map((schedule) => ({
    schedule,
    time_zone: 'Asia/Seoul',
  }));
  const after = Date.parse('2027-03-12T00:00Z');
  const script = `const { firingsFrom, firstFiring } = await import('${built}');
    console.log(JSON.stringify(${JSON.stringify(timings)}.map((t) => firingsFrom(t, firstFiring(t, ${after}), 5))));`;
  const here = timings.map((timing) => firingsFrom(timing, firstFiring(timing, after), 5));
  for (const env of [
    { TZ: 'America/New_York', LC_ALL: 'tr_TR.UTF-8' },
    { TZ: 'Pacific/Kiritimati', LC_ALL: 'ar_EG.UTF-8' },
  ])
    expect(JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script], { env }))).toEqual(here);
});
