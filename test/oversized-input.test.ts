import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from './harness/cleanup.js';
import { launch } from './harness/programs.js';

const TOKENS = /^TeamFileError: .* more than a million values/;
const ALIASES = /^TeamFileError: .* With its aliases written out/;
const VALUES = /^Refusal: A preset has at most 1000000 values/;
const ANSWERS = {
  'a team file of 8 GiB': /^TeamFileError: .* larger than 4 MB/,
  'a team file of opening brackets': TOKENS,
  'a team file of tiny values': TOKENS,
  'a team file of stray brackets': TOKENS,
  'aliases that multiply': ALIASES,
  'merges that multiply': ALIASES,
  'a long key over many values': /^TeamFileError: .* is not a known key/,
  'a script that names itself': /^TeamFileError: .* script must be a list/,
  'one skill many times': /^TeamFileError: .* With its skills written out/,
  'a skill with a file of 8 GiB': /^has name,description,instructions$/,
  'a skill with too much text': /^TeamFileError: .* more than 1 MiB of text/,
  'a skill with endless front matter': /^TeamFileError: .* characters of front matter/,
  'a script that repeats a long message': /^ModelError: The script quotes more than/,
  'a preset of 33 MiB': /^Refusal: A preset has at most 33554432 bytes/,
  'a preset of opening brackets': VALUES,
  'a preset of empty objects': VALUES,
  'a request of opening brackets': /^is nested more than 64 levels/,
  'a line of an export or a backup that never ends': /^Refusal: .* a line longer than/,
  'messages of nested Markdown': /^found bob$/,
};

it('answers oversized input of every kind within 256 MB of heap and 30 s of CPU in all', async () => {
  const node = [
    process.execPath,
    '--max-old-space-size=256',
    fileURLToPath(new URL('oversized-input.mjs', import.meta.url)),
  ];
  const { child, output } = launch('sh', [
    '-c',
    'ulimit -c 0 && ulimit -t 30 && exec "$@"',
    'sh',
    ...node,
    scratchFolder(),
  ]);
  const [code] = await once(child, 'close');

  expect({ code, output: output() }).toMatchObject({ code: 0 });
  const answers = output()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers).toEqual(Object.entries(ANSWERS).map(([name, answer]) => [name, expect.stringMatching(answer)]));
}, 600_000);
