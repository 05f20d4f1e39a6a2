import fc from 'fast-check';
import { Refusal } from '#lib/rules';
import { firingsFrom, firstFiring } from './schedules.js';

const [MINUTE, DAY] = [60_000, 86_400_000];
const instant = fc.integer({ min: Date.UTC(2020, 0), max: Date.UTC(2040, 0) });
const firings = (timing, now, count) => firingsFrom(timing, firstFiring(timing, now), count);

const piece = fc.oneof(
  fc.constantFrom(...'every in at on and an am pm noon daily weekdays mon tues jan hours m h d w t z l'.split(' ')),
  fc.constantFrom(...'* ? / - , # + : . @ 2027-03-28 02:30 2030 ３ \0 \n'.split(' ')),
  fc.nat(61).map(String),
  fc.string({ unit: 'binary', maxLength: 2 }),
);
const word = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
const SOUND = ['*/5 9-17 1,15 * mon', '0 0 l 2 5#5', 'every 1h30m', 'tue and thu at 5:30 pm', '2031-03-30t02:30+01:00'];
const schedule = fc.oneof(
  fc.array(word, { maxLength: 6 }).map((words) => words.join(' ')),
  fc.array(fc.oneof(fc.constant('*'), word), { minLength: 5, maxLength: 5 }).map((fields) => fields.join(' ')),
  fc
    .tuple(fc.constantFrom(...SOUND), fc.nat(22), fc.nat(2), piece)
    .map(([sound, at, cut, put]) => sound.slice(0, at) + put + sound.slice(at + cut)),
);
const time_zone = fc.constantFrom('UTC', 'Europe/Berlin', 'Australia/Lord_Howe', 'America/Santiago');

it('gives rising times in the future, or a refusal that quotes the schedule, whatever is written', () => {
  let understood = 0;
  const property = fc.property(fc.record({ schedule, time_zone }), instant, (timing, now) => {
    let times;
    try {
      times = firings(timing, now, 3);
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
      expect(error.message).toContain(`The schedule ${JSON.stringify(timing.schedule)} `);
      return;
    }
    understood++;
    expect(times.every((time, at) => Number.isSafeInteger(time) && time > (times[at - 1] ?? now))).toBe(true);
  });
  fc.assert(property, { seed: 11, numRuns: 5000 });
  expect(understood).toBeGreaterThan(100);
});

// At this length a pattern that backtracks badly would outlast the test. The API takes only 200 characters.
it.each(['1', '1m', '1 m ', '1.', 'mon, ', 'a ', '* ', '1,'])('refuses a long run of %j', (run) => {
  for (const written of [`${run.repeat(5000)}!`, `every ${run.repeat(5000)} at !`])
    expect(() => firstFiring({ schedule: written, time_zone: 'UTC' }, 0)).toThrow(Refusal);
});

/** A cron field as it is written, with the values that it allows. */
function field(min, max) {
  const value = fc.integer({ min, max });
  const all = Array.from({ length: max - min + 1 }, (_, at) => min + at);
  return fc.oneof(
    fc.constant({ text: '*', values: all }),
    fc.uniqueArray(value, { minLength: 1, maxLength: 3 }).map((values) => ({ text: values.join(), values })),
    fc.tuple(value, value, fc.integer({ min: 1, max: 4 })).map(([a, b, step]) => {
      const [from, to] = [Math.min(a, b), Math.max(a, b)];
      const values = all.filter((one) => one >= from && one <= to && (one - from) % step === 0);
      return { text: `${from}-${to}/${step}`, values };
    }),
  );
}

function walk([minutes, hours, days, months, weekdays], now, count) {
  const times = [];
  for (let day = now - (now % DAY); times.length < count && day < now + 45 * 366 * DAY; day += DAY) {
    const date = new Date(day);
    const [byDate, byWeekday] = [days.values.includes(date.getUTCDate()), weekdays.values.includes(date.getUTCDay())];
    const isDue = days.text === '*' || weekdays.text === '*' ? byDate && byWeekday : byDate || byWeekday;
    if (!isDue || !months.values.includes(date.getUTCMonth() + 1)) continue;
    const slots = hours.values.flatMap((hour) => minutes.values.map((minute) => day + (hour * 60 + minute) * MINUTE));
    times.push(...slots.filter((slot) => slot > now).sort((a, b) => a - b));
  }
  return times.slice(0, count);
}

it('finds the same times for cron as a walk through the calendar', () => {
  const fields = fc.tuple(field(0, 59), field(0, 23), field(1, 31), field(1, 12), field(0, 6));
  // Months differ at their ends, and February most.
  const lateFebruary = fc.tuple(fc.nat(8), fc.nat(6 * DAY)).map(([year, ms]) => Date.UTC(2024 + year, 1, 24) + ms);
  const property = fc.property(fields, fc.oneof(instant, lateFebruary), (cron, now) => {
    const timing = { schedule: cron.map(({ text }) => text).join(' '), time_zone: 'UTC' };
    const expected = walk(cron, now, 5);
    if (expected.length === 0) expect(() => firings(timing, now, 5)).toThrow('can never fire');
    else expect(firings(timing, now, 5)).toEqual(expected);
  });
  fc.assert(property, { seed: 11, numRuns: 2000 });
});
