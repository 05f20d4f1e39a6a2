// Gives each reader input that is past its limit or built to blow up, and prints what it answered.
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { linesOf } from '../dist/libs/audit/src/lines.js';
import { parseJson } from '../dist/libs/json/src/index.js';
import { scriptedModel } from '../dist/libs/models/src/scripted.js';
import { readPresetFile } from '../dist/libs/service/src/presets/preset-file.js';
import { readSkill, readTeamFile } from '../dist/libs/team-file/src/index.js';
import { mentionsIn, proseIn } from '../dist/libs/team/src/chat/find-mentions.js';

const [KIB, MIB, GIB] = [2 ** 10, 2 ** 20, 2 ** 30];
const folder = process.argv[2];
const times = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('');

/** With a `size`, the rest is zeros that take no room on the disk. */
function file(name, text, size) {
  const path = join(folder, name);
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, text);
  if (size) truncateSync(path, size);
  return path;
}

const team = (text, size) => readTeamFile(file('team.yaml', text, size));
const skill = (name, front, body = '') => file(`${name}/SKILL.md`, `---\ndescription: d\n${front}\n---\n${body}`);
const preset = (text) => readPresetFile(Buffer.from(text), {});
const members = { members: new Map([['bob', { name: 'bob' }]]), nameLengths: [3] };
const mentions = (piece) => {
  const text = `@bob\n\n${piece.repeat((256 * KIB) / piece.length)}`;
  return `found ${mentionsIn(members, proseIn(text))[0].name}`;
};

const CASES = {
  'a team file of 8 GiB': () => team('name: t', 8 * GIB),
  'a team file of opening brackets': () => team(`name: ${'['.repeat(4 * MIB - 10)}`),
  'a team file of tiny values': () => team(`hosts: [${'a,'.repeat(2 * MIB - 10)}]`),
  'a team file of stray brackets': () => team('}'.repeat(4 * MIB)),
  'aliases that multiply': () =>
    team(`k0: &k0 ha\n${times(40, (n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}, *k${n}]\n`)}`),
  'merges that multiply': () =>
    team(`k0: &k0 {a: 1}\n${times(30, (n) => `k${n + 1}: &k${n + 1} {<<: [*k${n}, *k${n}, *k${n}]}\n`)}`),
  'a long key over many values': () => team(`{name: t, "${'k'.repeat(MIB)}": [${'1,'.repeat(5000)}]}`),
  'a script that names itself': () => team('name: t\nscript: team.yaml'),
  'one skill many times': () => {
    skill('long', '', 'x'.repeat(MIB - KIB));
    return team(`name: t\nskills: [${'long,'.repeat(5000)}]`);
  },
  'a skill with a file of 8 GiB': async () => {
    file('film/film.bin', '', 8 * GIB);
    return `has ${Object.keys(await readSkill(skill('film', '')))}`;
  },
  'a skill with too much text': () => readSkill(skill('wordy', '', 'x'.repeat(MIB))),
  'a skill with endless front matter': () =>
    readSkill(
      skill(
        'keys',
        times(90_000, (n) => `k${n}: 1\n`),
      ),
    ),
  'a script that repeats a long message': () => {
    const wakes = [{ from: 'user', text: 'x'.repeat(256 * KIB) }];
    const model = scriptedModel([{ agent: 'a', say: '{{text}}'.repeat(20_000) }]);
    return model.answer({ situation: { agent: 'a', step: 0, wakes }, messages: [], onText() {} });
  },
  'a preset of 33 MiB': () => readPresetFile(Buffer.alloc(33 * MIB), {}),
  'a preset of opening brackets': () => preset('['.repeat(16 * MIB) + ']'.repeat(16 * MIB)),
  'a preset of empty objects': () => preset(`[${'{},'.repeat(11_000_000)}{}]`),
  'a request of opening brackets': () => parseJson('['.repeat(MIB) + ']'.repeat(MIB)).problem,
  async 'a line of an export or a backup that never ends'() {
    const chunk = Buffer.alloc(MIB, 'x');
    await linesOf({ [Symbol.asyncIterator]: () => ({ next: () => ({ value: chunk }) }) }).next();
  },
  'messages of nested Markdown': () =>
    [...new Set(['@', '[', '> ', '- \t', '[a](', '`` `', 'a@b.cc/'].map(mentions))].join(),
};

for (const [name, attempt] of Object.entries(CASES)) {
  const answer = await Promise.resolve()
    .then(attempt)
    .catch((error) => `${error.name}: ${error.message.slice(0, 1000)}`);
  console.log(JSON.stringify([name, answer]));
}
