import { crew, given } from '../testing/index.js';
import { findMentions } from './find-mentions.js';

const agents = [
  'bob',
  'bob smith',
  'editor',
  'writer',
  '리서처',
  '研究员',
  'ライター',
  'นักเขียน',
  'Éva',
  'Straße',
  'Редактор',
];
const { team } = given(crew({ agents: [...agents, '__proto__', 'a.b', '*', 'my_agent'] }));
const membersIn = (text) => findMentions(team, text).flatMap(({ member }) => member?.name ?? []);

it.each([
  ['＠bob', 'bob'],
  ['@BOB, @bob', 'bob'],
  ['@bob smith please', 'bob smith'],
  ['@bob smithers', 'bob'],
  ['@리서처에게', '리서처'],
  ['@리서처님 확인 부탁해요', '리서처'],
  ['@리서처'.normalize('NFD'), '리서처'],
  ['@writer님', 'writer'],
  ['请@研究员看看', '研究员'],
  ['これは＠ライターさんへ', 'ライター'],
  ['ให้@นักเขียนดู', 'นักเขียน'],
  ['@E\u0301VA', 'Éva'],
  ['@STRASSE', 'Straße'],
  ['@редактор!', 'Редактор'],
  ['@__proto__', '__proto__'],
  ['> quote\n\n@__proto__', '__proto__'],
  ['@a.b.', 'a.b'],
  ['@* look', '*'],
  ['@my\\_agent', 'my_agent'],
])('finds in %j the member %s', (text, name) => {
  expect(membersIn(text)).toEqual([name]);
});

it.each([
  ...['**@bob**', '_@bob_', '__@bob__', '~~@bob~~', '(@bob)', '"@bob"', "@bob's turn", '@bob: go', '@bob.', '@bob—go'],
  ...['@bob--go', '⚠️@bob', '🙂@bob', '- @bob', '# @bob', '| @bob |', '[@bob](https://a.example)', '`code` @bob'],
  ...['a > b, @bob', 'https://a.example @bob', '见https://a.example，@bob', '- a\n    - @bob', '```\ncode\n```\n@bob'],
])('finds bob in %j', (text) => {
  expect(membersIn(text)).toEqual(['bob']);
});

it.each([
  ...['@bobby', '@bob2', '@bob_x', '@bob-x', '@研究员2', 'bob', '@ bob', '\\@bob'],
  ...[
    'write to ops@editor.example',
    '<ops@editor.example>',
    'a.b+@editor.example',
    '用户@editor.example',
    'e\u0301@bob',
  ],
  ...['`@editor`', '``a ` @editor``', '```\n@editor\n```', '~~~\n@editor', '    @editor', '\t@editor', '-     @editor'],
  ...['> @editor', '> a\n@editor', '- > @editor', '> > @editor'],
  ...['https://a.example/@editor', 'www.a.example/@editor', 'medium.com/@editor', '[page](/@editor)'],
])('finds nobody in %j', (text) => {
  expect(membersIn(text)).toEqual([]);
});

it('keeps the first ten unknown names, and members after them', () => {
  const strangers = Array.from({ length: 12 }, (_, n) => `x${n}`);
  const found = findMentions(team, [...strangers, 'bob'].map((name) => `@${name}`).join(' '));
  expect(found.map(({ name }) => name)).toEqual([...strangers.slice(0, 10), 'bob']);
});

it.each(['@', '>', '> ', '-', '_', '.', 'a.', '[', '![', '`a``', '\\', '@x-', '@bob_x ', '[a]('])(
  'finds the mention after 256 KiB of %j',
  (unit) => {
    expect(membersIn(`${unit.repeat(262_100 / unit.length)}\n\n[ @writer`)).toEqual(['writer']);
  },
);
