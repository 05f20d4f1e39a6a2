// Any input gives a result or a refusal. For a longer hunt: FUZZ_RUNS=5000 FUZZ_SEED=7
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { definitionFrom, PRESET_FORMAT } from '#lib/api';
import { ExportFile, replayTeam, show, Signer, timeline, why } from '#lib/audit';
import { nextHash, origin } from '#lib/log';
import { Refusal } from '#lib/rules';
import { readTeamFile, TeamFileError, teamFileText } from '#lib/team-file';
import { runTest } from '../apps/cli/src/audit/team-tests/run.js';
import { aroundData, BLOB, closingLine, eventFrom, eventLine, SOURCE } from '../libs/audit/src/export/format.js';
import { scriptedModel } from '../libs/models/src/scripted.js';
import { readPresetFile } from '../libs/service/src/presets/preset-file.js';
import { findMentions } from '../libs/team/src/chat/find-mentions.js';
import { crew, given, request } from '../libs/team/src/testing/index.js';
import { scratchFolder } from './harness/cleanup.js';
import { load, NAMES } from './stored/installation.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 100);
const options = (numRuns) => ({ numRuns, seed: Number(process.env.FUZZ_SEED ?? 1), endOnFailure: true });

/** `attempt` may throw only a `Kind`. Both outcomes must occur, or the inputs test little. */
async function fuzz(inputs, Kind, attempt, runs = RUNS) {
  const outcomes = new Set();
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await attempt(input);
      outcomes.add('taken');
    } catch (error) {
      if (!(error instanceof Kind)) throw error;
      outcomes.add('refused');
    }
  });
  await fc.assert(property, options(runs));
  expect([...outcomes].sort()).toEqual(['refused', 'taken']);
}

const anyPlace = fc.noBias(fc.nat(2 ** 24));
const MARKS = [
  ...'\n\r\t :-#"\'\\|>&*!@{}[],?%`\0\u2028\ufeff\ud800🙂',
  '<<: ',
  '&a ',
  '*a',
  '---\n',
  '!!set ',
  '1e999',
];
const ODD = [
  null,
  true,
  -1,
  0,
  1.5,
  1e300,
  '',
  ' ',
  '__proto__',
  'constructor',
  '{{text}}',
  '1e99d',
  '* * 31 2 *',
  '\0',
];
const anyValue = fc.oneof(
  fc.constantFrom(...ODD, [], {}, [null], [[]], { toString: 1 }, JSON.parse('{"__proto__": {"name": "x"}}')),
  fc.jsonValue({ maxDepth: 2 }),
);

/** The text with a few stretches cut out or typed over. */
function garbled(text) {
  const slips = fc.array(fc.tuple(anyPlace, fc.nat(12), fc.constantFrom('', ...MARKS)), { minLength: 1, maxLength: 3 });
  const slip = (rest, [place, cut, mark]) =>
    rest.slice(0, place % rest.length) + mark + rest.slice((place % rest.length) + cut);
  return slips.map((all) => all.reduce(slip, text));
}

const slotsOf = (value) =>
  Object.entries(value).flatMap(([key, part]) => [
    [value, key],
    ...(part && typeof part === 'object' ? slotsOf(part) : []),
  ]);

/** A copy of the value in which one part is gone, or is something else. */
function alter(value, [place, other]) {
  const copy = JSON.parse(JSON.stringify(value));
  const slots = slotsOf(copy);
  const [holder = {}, key] = slots[place % slots.length] ?? [];
  holder[key] = other;
  return JSON.parse(JSON.stringify(copy));
}
const anyChange = fc.tuple(anyPlace, fc.option(anyValue, { nil: undefined }));
const altered = (value) => anyChange.map((change) => alter(value, change));

const TEAM_TEXT = `name: desk
limits: { cooldown: 90s, depth: 2 }
budget: { daily_tokens: 500_000 }
agents:
  - &ann { name: ann, tools: [order, skills], approve: [order], soul: "Edit.\\n" }
  - { <<: *ann, name: bob }
edges: [{ from: ann, to: bob, label: facts }]
skills: [{ name: style, description: How to write., instructions: Briefly., files: [{ path: a.md, text: A }] }]
hosts: [shop.example]
http:
  - name: order
    description: Finds one.
    url: https://shop.example/{{id}}
    parameters: { type: object, properties: { id: { type: string } }, required: [id] }
mcp: [{ name: wiki, url: "https://wiki.example/mcp" }]
routines: [{ name: digest, agent: ann, schedule: 30 8 * * 1-5, time_zone: Asia/Seoul, prompt: Sum up. }]
rooms: [{ name: den, members: [ann, bob] }]
script:
  - agent: ann
    from: user
    contains: go
    steps: [{ calls: [{ tool: team_state_write, arguments: { key: k, value: ["{{text}}", "{{message}}"] } }] }]
    say: "@bob {{from}} said {{text}}"
`;
const TEAM = parse(TEAM_TEXT.replace('500_000', '500000'), { merge: true });

function readerIn(folder) {
  return (text, name = 'team.yaml') => {
    writeFileSync(join(folder, name), text);
    return readTeamFile(join(folder, 'team.yaml'));
  };
}

/** What a reader has passed, the rules take or refuse. */
function apply(file) {
  try {
    given(request('team.applied', definitionFrom(file)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

it('finds in any text only members that it names, each once, and none in a code block', () => {
  const { team } = given(crew({ agents: ['ann', 'ann-lee', '편집자', '__proto__'] }));
  const pieces = fc.constantFrom(
    ...MARKS,
    '@ann',
    '＠ANN',
    '-lee',
    '@편집자',
    '@__proto__',
    '@all',
    '](',
    'a.io/',
    '&#64;',
  );
  const texts = fc.array(fc.oneof(pieces, pieces, fc.string({ unit: 'binary', maxLength: 2 })), { maxLength: 30 });
  const names = (text) => findMentions(team, text).map(({ name }) => name);
  const property = fc.property(texts, (parts) => {
    const text = parts.join('');
    const found = findMentions(team, text);
    expect(new Set(names(text)).size).toBe(found.length);
    for (const { member } of found) if (member) expect(text.toLowerCase()).toContain(member.key.split('-')[0]);
    expect(names(`@ann-lee\n\n${text}`)[0]).toBe('ann-lee');
    expect(names(`~~~~~~\n${text}\n~~~~~~`)).toEqual([]);
  });
  fc.assert(property, options(5 * RUNS));
});

it('reads any team file as a team that can be written and read again, or says where it is wrong', () => {
  const read = readerIn(scratchFolder());
  return fuzz(fc.oneof(garbled(TEAM_TEXT), altered(TEAM).map(JSON.stringify)), TeamFileError, async (text) => {
    const file = await read(text);
    apply(file);
    const again = await read(teamFileText(file)).catch((error) => error.message);
    expect(JSON.stringify(again)).toBe(JSON.stringify(file));
  });
});

it('plays any script that it has read', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'team.yaml'), 'name: t\nagents: [{ name: ann }, { name: bob }]\nscript: script.yaml');
  const scripts = fc.oneof(garbled(stringify(TEAM.script)), altered(TEAM.script).map(JSON.stringify));
  await fuzz(scripts, TeamFileError, async (text) => {
    const model = scriptedModel((await readerIn(folder)(text, 'script.yaml')).script ?? []);
    const wakes = [{ from: 'user', reason: 'mention', text: 'go "@cy" $& {{from}}', message: 7 }];
    for (const step of [0, 1]) {
      const { parts } = await model.answer({ situation: { agent: 'ann', step, wakes }, messages: [], onText() {} });
      for (const part of parts) expect(part.text ?? JSON.stringify(JSON.parse(part.arguments))).not.toContain('@cy');
    }
  });
});

it('reads any preset as one that gives the same digest again, or refuses it', () => {
  const preset = { format: PRESET_FORMAT, team: TEAM, memory: [{ agent: 'ann', notes: [{ name: 'n', text: 't' }] }] };
  const files = fc.oneof(garbled(JSON.stringify(preset)), altered(preset).map(JSON.stringify));
  const attempt = (text) => {
    const { contents, digest, file } = readPresetFile(Buffer.from(text), {});
    apply(contents.team);
    expect(() => expect(readPresetFile(file, {}).digest).toBe(digest)).not.toThrow();
  };
  return fuzz(files, Refusal, attempt, 3 * RUNS);
});

describe('an export', () => {
  const lines = load(NAMES.at(-1), 'export.jsonl').toString().trimEnd().split('\n');
  const stream = JSON.parse(lines[0]).source.slice(SOURCE.length);
  const opener = (path) => (text) => (writeFileSync(path, text), ExportFile.open(path));

  it('does not verify after any change', async () => {
    const open = opener(join(scratchFolder(), 'export.jsonl'));
    const changed = anyPlace.chain((place) => {
      const [at, line] = [place % lines.length, lines[place % lines.length]];
      const head = altered({ ...JSON.parse(line), data: 0 }).map((one) => ({
        ...one,
        data: one.data || JSON.parse(line).data,
      }));
      return fc.oneof(garbled(line), head.map(JSON.stringify)).map((other) => ({ at, other }));
    });
    const property = fc.asyncProperty(changed, async ({ at, other }) => {
      const { ok, flaw } = await (await open(lines.with(at, other).join('\n'))).verify();
      if (other.trim() !== lines[at]) expect([ok, flaw.line]).toEqual([false, expect.any(Number)]);
    });
    await fc.assert(property, options(RUNS));
  });

  /** Anyone can hash and sign a file anew, with a key of their own. */
  function forged(seq, change) {
    let head = origin(stream);
    const rehashed = lines.slice(0, -1).map((line) => {
      const attributes = JSON.parse(line);
      if (attributes.type === BLOB) return line;
      const event = eventFrom(attributes, head.seq + 1);
      const data = JSON.stringify((event.seq === seq ? alter({ data: event.data }, change) : event).data ?? null);
      head = { seq: event.seq, hash: nextHash(head.hash, aroundData(event).join(data)) };
      return eventLine(stream, event, data, head.hash);
    });
    const signer = new Signer('a forger');
    const closing = (signature) => closingLine(stream, head, '2030-01-01T00:00:00.000Z', signer.publicKey, signature);
    return [...rehashed, closing(signer.sign(closing()))].join('\n');
  }

  it('is read or called damaged, whatever data its events were given', () => {
    const open = opener(join(scratchFolder(), 'export.jsonl'));
    const { events } = JSON.parse(lines.at(-1)).data;
    return fuzz(
      fc.tuple(anyPlace, anyChange),
      Refusal,
      async ([place, change]) => {
        const seq = 1 + (place % events);
        const file = await open(forged(seq, change));
        const readings = [timeline(file, { limit: 1000 }), why(file, seq), show(file, String(seq)), replayTeam(file)];
        const errors = (await Promise.allSettled(readings.map((reading) => file.distrust(reading)))).flatMap(
          ({ reason }) => reason ?? [],
        );
        if (errors.length > 0) throw errors.find((error) => !(error instanceof Refusal)) ?? errors[0];
      },
      RUNS / 4,
    );
  });

  it("is played in a team's test or called damaged, whatever data its first answer was given", () => {
    const recording = join(scratchFolder(), 'export.jsonl');
    const events = lines
      .slice(0, -1)
      .map(JSON.parse)
      .filter(({ type }) => type !== BLOB);
    const seq = 1 + events.findIndex(({ type }) => type.endsWith('model.answered'));
    expect(seq).toBeGreaterThan(0);
    const play = (change) => {
      writeFileSync(recording, forged(seq, change));
      return runTest({ name: 'desk', agents: [{ name: 'ann' }] }, { recording, steps: [{ post: 'research' }] });
    };
    const noData = fc.constant([0, undefined]);
    return fuzz(fc.oneof(anyChange, anyChange, noData), Refusal, play, RUNS / 4);
  });
});
