import { readdirSync, readFileSync } from 'node:fs';

const folder = new URL('..', import.meta.url);
const read = (file) => readFileSync(new URL(file, folder), 'utf8');
const korean = Object.entries(JSON.parse(read('language/ko.json')));

it('has the same placeholders in Korean as in English', () => {
  const placeholders = (text) => String(text.match(/\{\{\w+\}\}/g)?.sort());
  expect(korean.filter(([phrase, translation]) => placeholders(phrase) !== placeholders(translation))).toEqual([]);
});

it('keeps no phrase that the console does not use', () => {
  const sources = readdirSync(folder, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const code = sources.map(read).join('\n');
  expect(korean.filter(([phrase]) => !code.includes(`'${phrase}'`) && !code.includes(`"${phrase}"`))).toEqual([]);
});
