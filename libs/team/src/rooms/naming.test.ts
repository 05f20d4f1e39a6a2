import fc from 'fast-check';
import { readNaming } from './naming.js';

const SEATS = ['writer', 'pitstop', '리서처', 'ops/lee', 'ops/writer', 'peer:lab'];

function read(text) {
  const { seats, everyone } = readNaming(SEATS, 'desk', text);
  const all = [...seats, ...(everyone === undefined ? [] : [['all', everyone]])];
  return all.map(([seat, stop]) => (stop ? `-${seat}` : seat)).join(' ');
}

it.each([
  ['@lee and @lab', 'ops/lee peer:lab'],
  ['@OPS/Lee, @peer:lab', 'ops/lee peer:lab'],
  ['@writer @desk/writer @ops/writer', 'writer ops/writer'],
  ['@리서처님 확인', '리서처'],
  ['lee@writer.example, `@lee`', ''],
])('finds the seats in %j', (text, expected) => expect(read(text)).toBe(expected));

it.each([
  ...['stop @writer', '@writer stop', 'HALT @writer!', '@writer, pause.', 'Stop, @writer', '@writer: stop please'],
  ...['please **stop** @writer', '**@writer** _stop_', 'No, stop @writer', "That's not it. Stop @writer"],
  ...[
    "I don't care so stop @writer",
    "it's late, stop @writer, that's all",
    '"Enough" is enough: stop ＠writer',
    '@writer go. @writer stop',
  ],
])('stops the writer on %j', (text) => expect(read(text)).toBe('-writer'));

it.each([
  ...[
    "don't stop now, @writer",
    "don't stop @writer",
    'Don’t stop, @writer',
    'do not ever pause @writer',
    'never halt @writer',
  ],
  ...[
    'no need to stop @writer',
    "@writer don't stop",
    '@writer do not stop',
    '@writer please stop by',
    'Stop. @writer take over',
  ],
  ...[
    '@writer stopped',
    '@writer stop-motion',
    'non-stop @writer',
    'backstop @writer',
    'stop\n@writer',
    "@writer's stop",
  ],
  ...[
    '"stop" @writer',
    '@writer "stop"',
    'he said "stop @writer" once',
    'he said “@writer stop”',
    "say 'stop @writer' if it's bad",
  ],
  ...['`stop` @writer', '@writer `stop`', 'stop `x` @writer', '> stop\n\n@writer', '```\nstop @lee\n```\n@writer'],
])('lets the writer speak on %j', (text) => expect(read(text)).toBe('writer'));

it.each([
  ['@writer stop, @lee go on', '-writer ops/lee'],
  ['stop @writer, @lee go on', '-writer ops/lee'],
  ['stop @writer stop @lee', '-writer -ops/lee'],
  ['@writer stop, pause @lee', '-writer -ops/lee'],
  ['@all stop, @lee answer', 'ops/lee -all'],
  ['@pitstop @writer', 'pitstop writer'],
  ['"@pitstop" hello', 'pitstop'],
])('gives each word to its own mention in %j', (text, expected) => expect(read(text)).toBe(expected));

it('reads the longest message in time that does not grow with its square', () => {
  for (const filler of ['"', "' ", '“', 'stop ', '@ ', 'stop @x ', "a'"])
    expect(read(`${filler.repeat(200_000 / filler.length)}\n\n@writer stop`)).toBe('-writer');
});

describe('whatever is written', () => {
  const WORDS = ['stop', 'HALT', 'pause'];
  const MARKS = [...` \n\t,.:!"'’“”«»「」\`*_-\\>[]()@＠`, '```', '://', "don't", 'not', 'İ', 'ß', '\0', '\ud83e'];
  const NAMES = [...SEATS, 'all', 'user', 'nobody'].map((name) => `@${name}`);
  const textOf = (words) =>
    fc
      .array(fc.oneof(fc.constantFrom(...words), fc.constantFrom(...MARKS), fc.constant(' '), fc.string()), {
        maxLength: 25,
        size: 'max',
      })
      .map((pieces) => pieces.join(''));
  const check = (...parts) => fc.assert(fc.property(...parts), { seed: 11, numRuns: 1500 });

  it('names only seats, and few strangers', () =>
    check(textOf([...WORDS, ...NAMES]), (text) => {
      const { seats, unknown } = readNaming(SEATS, 'desk', text);
      expect(SEATS).toEqual(expect.arrayContaining([...seats.keys()]));
      expect(unknown.length).toBeLessThanOrEqual(10);
    }));

  it('stops nobody without one of the words', () =>
    check(textOf([...NAMES, 'stops', 'backstop', 'paused']), (text) => expect(read(text)).not.toContain('-')));

  it('hears a plain stop in the last paragraph', () =>
    check(textOf([...WORDS, ...NAMES]), fc.constantFrom('stop @writer', '@writer stop'), (text, order) => {
      fc.pre(!/```|~~~/.test(text));
      expect(readNaming(SEATS, 'desk', `${text}\n\n${order}`).seats.get('writer')).toBe(true);
    }));

  it('takes no order from a block quote or a block of code', () =>
    check(textOf([...WORDS, ...NAMES]), fc.constantFrom('> ', '    '), (text, prefix) => {
      expect(read(`${text.replace(/^/gm, prefix)}\n\n@lee`)).toBe('ops/lee');
    }));
});
