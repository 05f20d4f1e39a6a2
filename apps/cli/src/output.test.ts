import { jsonText, quoted, safe } from './output.js';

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

it('quotes what a shell would split or expand', () => {
  expect(['Café', "Ann's $team"].map(quoted)).toEqual(['Café', "'Ann'\\''s $team'"]);
});
