import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import fc from 'fast-check';
import { readTeamFile, teamFileText } from './index.js';

const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(content, name = 'team.yaml') {
  writeFileSync(join(folder, name), content);
  return JSON.parse(JSON.stringify(await readTeamFile(join(folder, name))));
}

const refusalOf = (content) =>
  read(content).then(
    () => 'accepted',
    (error) => (error.name === 'TeamFileError' ? error.message.replaceAll(folder + sep, '') : error),
  );

describe('the same team', () => {
  const text = 'name: Café\nagents:\n  - name: 編集者\n    soul: |\n      one 🙂\n      two\n';
  const team = { name: 'Café', agents: [{ name: '編集者', soul: 'one 🙂\ntwo\n' }] };

  it.each([
    ['UTF-8', text],
    ['a byte-order mark', `\ufeff${text}`],
    ['UTF-16 LE with CRLF', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['UTF-16 BE', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    ['bare CR', text.replaceAll('\n', '\r')],
    ['document markers', `---\n${text}---\n`],
    ['JSON indented with tabs', JSON.stringify({ $schema: 'team.schema.json', ...team }, null, '\t')],
  ])('comes of %s', async (_, content) => expect(await read(content)).toEqual(team));
});

it('reads each scalar as what its field wants', async () => {
  const team = await read(`
name: 2024
description: 1.10
limits: { cooldown: 90, depth: "4" }
budget: { daily_tokens: 2_000_000 }
agents:
  - { name: no, remote: no }
  - { name: 007, soul: true, remote: yes }
script:
  - { agent: 007, steps: [{ calls: [{ tool: t, arguments: { n: 007, s: "007", no: no, __proto__: 1 } }] }] }`);
  expect(team).toMatchObject({
    name: '2024',
    description: '1.10',
    limits: { cooldown: '90', depth: 4 },
    budget: { daily_tokens: 2_000_000 },
    agents: [
      { name: 'no', remote: false },
      { name: '007', soul: 'true', remote: true },
    ],
  });
  expect(JSON.stringify(team.script[0].steps[0].calls[0].arguments)).toBe('{"n":7,"s":"007","no":"no","__proto__":1}');
});

it('follows aliases and merge keys, and lets own keys win', async () => {
  const { agents } = await read(
    'name: t\nagents:\n  - &a { name: a, soul: &s kind }\n  - { name: b, <<: *a }\n  - { name: c, description: *s }',
  );
  expect(agents).toEqual([
    { name: 'a', soul: 'kind' },
    { name: 'b', soul: 'kind' },
    { name: 'c', description: 'kind' },
  ]);
});

it('reads a script beside the team file, and reports its mistakes there', async () => {
  const team = 'name: t\nagents: [{ name: 1 }]\nscript: scripts/one.yaml';
  expect(await refusalOf(team)).toBe('team.yaml:3:1: scripts/one.yaml cannot be read: no such file or directory.');
  mkdirSync(join(folder, 'scripts'));
  writeFileSync(join(folder, 'scripts/one.yaml'), '- agent: 1\n  sya: 42');
  expect(await refusalOf(team)).toBe('scripts/one.yaml:2:3: script[0].sya is not a known key. Did you mean "say"?');
  writeFileSync(join(folder, 'scripts/one.yaml'), '- agent: 1\n  say: 42');
  expect((await read(team)).script).toEqual([{ agent: '1', say: '42' }]);
});

const laughs = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(9)}]`).join('\n');

it.each([
  [
    'an unknown key',
    'name: t\nagents:\n  - name: a\n    sole: x',
    ':4:5: agents[0].sole is not a known key. Did you mean "soul"?',
  ],
  ['a missing key', 'name: t\nagents:\n  - soul: x', ':3:5: agents[0].name is required.'],
  [
    'a stranger',
    'name: t\nagents: [{name: a}]\nedges:\n  - {from: a, to: b}',
    ':4:15: edges[0].to "b" is not a member.',
  ],
  ['a repeated key', 'name: t\nentry: a\n"name": u', ':3:1: "name" is given twice, first in line 1.'],
  [
    'an ambiguous number',
    'name: t\nbudget:\n  daily_tokens: 500.000',
    ':3:3: budget.daily_tokens must be a whole number',
  ],
  [
    'a bare mention',
    'name: t\ndescription: @editor',
    ':2:14: Plain value cannot start with reserved character @. If this is text, put it in quotes.',
  ],
  ['a bare placeholder', 'name: t\ndescription: {{text}}', ':2:14: A key must be text.'],
  ['text that looks like a tag', 'name: t\ndescription: !urgent news', ':2:14: Unresolved tag: !urgent.'],
  ['text that looks like an alias', 'name: t\ndescription: *bold*', ':2:14: No anchor of this name'],
  ['tabs', 'name: t\nlimits:\n\tdepth: 2', ':3:1: Tabs are not allowed as indentation.'],
  ['a code fence', '```yaml\nname: t\n```', ':1:1: This is a Markdown code fence.'],
  ['a no-break space', 'name:\u00a0t\nentry: a', ':1:1: This line has a no-break space.'],
  ['a comment of another language', '// mine\n{"name": "t"}', ':1:1: A comment begins with #'],
  ['Latin-1', Buffer.from('name: t\ndescription: café', 'latin1'), ':2:17: This is not UTF-8 text.'],
  ['UTF-16 without a mark', Buffer.from('name: t', 'utf16le'), ':1:2: This is not UTF-8 text.'],
  ['two teams', 'name: t\n---\nname: u', ':2:1: A second document begins here.'],
  ['a list', '- name: t', ':1:1: A team file must be an object'],
  ['only a comment', '# later', 'team.yaml: This file is empty.'],
  ['aliases that multiply', `k0: &k0 ha\n${laughs}`, 'With its aliases written out, this file is too large.'],
  ['an alias inside itself', 'name: &a [*a]', 'nested more than 64 levels'],
  ['a merge of itself', '&a { <<: *a }', 'nested more than 64 levels'],
  ['deep nesting', `name: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'This is nested'],
  ['a huge file', `name: ${'x'.repeat(5_000_000)}`, 'is larger than 4 MB.'],
])('refuses %s', async (_, content, message) => expect(await refusalOf(content)).toContain(message));

it('reports every mistake in the order of the file', async () => {
  expect((await refusalOf('limits: { depth: deep }\nnmae: t')).split('\n')).toEqual([
    'team.yaml:1:1: name is required.',
    'team.yaml:1:11: limits.depth must be a whole number.',
    'team.yaml:2:1: nmae is not a known key. Did you mean "name"?',
  ]);
});

it('writes any text so that it reads back the same, with nothing in it for a terminal to act on', async () => {
  const example = await read(readFileSync('examples/newsroom.yaml'));
  const awkward = fc.constantFrom(
    ...' \n\r\t#:-"\'\\|>&*!@\0\x1b\x85\x9b\u00a0\u2028\u202e\ufeff\ufffd',
    '\ud800',
    '🙂',
    'null',
    '1.0',
    '<<',
    '---',
    'a',
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: awkward }), async (soul) => {
      const steps = [{ calls: [{ tool: 't', arguments: { [soul]: [soul, 1, null] } }] }];
      const team = { ...example, description: soul, script: [{ agent: 'editor', steps, say: soul }] };
      const text = teamFileText(team);
      expect(text).not.toMatch(/(?![\n\t])\p{Cc}|\u202e/u);
      expect(await read(text)).toEqual(team);
    }),
    { seed: 1, numRuns: 400 },
  );
});
