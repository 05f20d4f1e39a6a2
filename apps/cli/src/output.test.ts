import { clip, jsonText, quoted, safe, table } from './output.js';

const HOSTILE = 'a\x1b]0;title\x07\x9b2J\rb\b\u202ec\x7f';

it('spells out what a terminal would act on, and keeps the rest', () => {
  expect(safe(HOSTILE)).toBe('a\\u001b]0;title\\u0007\\u009b2J\\u000db\\u0008\\u202ec\\u007f');
  expect(safe('שלום 👩‍👩‍👧\tx\r\ny')).toBe('שלום 👩‍👩‍👧\tx\ny');
});

it('prints JSON that is safe and still means the same', () => {
  const text = jsonText({ [HOSTILE]: `${HOSTILE}\r\n` });
  expect(text).toMatch(/^[ -~]+$/);
  expect(JSON.parse(text)).toEqual({ [HOSTILE]: `${HOSTILE}\r\n` });
});

it('lines columns up by display width', () => {
  const rows = [
    ['編集者', 1200, 'a\nb'],
    ['e\u0301', 3, null],
  ];
  expect(table(['name', 'n', 'note'], rows).split('\n').slice(1)).toEqual([
    '編集者  1,200  a b',
    'e\u0301           3',
  ]);
});

it('cuts text between characters, not inside them', () => {
  expect(clip('👩‍👩‍👧編集者', 6)).toBe('👩‍👩‍👧編…');
});

it('quotes what a shell would split or expand', () => {
  expect(['Café', "Ann's $team"].map(quoted)).toEqual(['Café', "'Ann'\\''s $team'"]);
});
