import { crew, given, person, request } from '../testing/index.js';

const names = (count) => Array.from({ length: count }, (_, at) => `a${at}`);
const put = (key, value) => request('state_write.requested', { key, value });
/** With its quotes, 512 KiB. */
const LARGEST_VALUE = 'x'.repeat(512 * 1024 - 2);

it.each([
  ['state keys', 10_000, (n) => put(`k${n}`, n), 'holds 10000 keys'],
  ['values of 512 KiB', 128, (n) => put(`k${n}`, LARGEST_VALUE), 'holds 67108864 bytes'],
  ['open tasks', 10_000, () => request('task_create.requested', { subject: 'Do it' }), 'at most 10000 open tasks'],
  ['wakes for one agent', 1000, () => person.says('@ann go'), '1000 wakes are already queued'],
])('takes %s up to %d, and logs nothing of one more', (_, most, another, words) => {
  const story = given(crew(), person.pauses());
  for (let n = 0; n < most; n++) story.when(another(n));
  const { seq } = story.team;
  expect(() => story.when(another(most))).toThrow(words);
  expect(story.team.seq).toBe(seq);
});

it('takes 200 members, and no more', () => {
  const story = given(crew({ agents: names(200) }));
  expect(() => story.when(crew({ agents: names(201) }))).toThrow('at most 200 members');
  expect(story.team.members.size).toBe(200);
});
