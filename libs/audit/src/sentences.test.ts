import { sentenceFor } from './sentences.js';

const event = (type, data) => ({ seq: 1, type, time: 0, cause: null, actor: 'muster', chain: null, data });

it('has words for a type that it does not know', () => {
  expect(sentenceFor(event('routine_run.fired', { name: 'daily', late: undefined, count: 2 })).what).toBe(
    'recorded routine run fired: name "daily", count 2',
  );
  expect(sentenceFor(event('constructor', {})).what).toBe('recorded constructor');
});

it('cuts a long text between characters', () => {
  const { what } = sentenceFor(event('memory.written', { agent: 'a', name: 'n', text: `x${'🦊'.repeat(200)}` }));
  expect(what).toMatch(/🦊…”$/u);
});
