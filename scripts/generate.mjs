// Writes the files that follow from the operations, commands, events and team file. With --check, fails if one is out of date instead.
import { mkdirSync, readFileSync, writeFileSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { operations, PROTO_FILE, protoPackage, protoText, strictSchema, TeamFile } from '#lib/api';
import { commandReference } from './command-reference.mjs';
import { eventReference } from './event-reference.mjs';
import { operationReference } from './operation-reference.mjs';
import { teamKeyReference } from './team-key-reference.mjs';

const routes = Object.fromEntries(Object.entries(operations).map(([name, { http }]) => [name, http]));

const proto = protoPackage();

const DRAFT = 'http://json-schema.org/draft-07/schema#';

// In a file, these may be paths that the reader puts inline.
const schema = strictSchema(TeamFile);
const { skills, script } = schema.properties;
skills.items = { anyOf: [skills.items, { type: 'string', description: 'A folder with a SKILL.md.' }] };
schema.properties.script = { anyOf: [script, { type: 'string', description: 'A file with the rules.' }] };

function lineByLine(record) {
  const lines = Object.entries(record).map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)},\n`);
  return `{\n${lines.join('')}}`;
}

const files = {
  'docs/commands.md': commandReference(),
  'docs/events.md': eventReference(),
  'docs/operations.md': operationReference(),
  'docs/team-keys.md': teamKeyReference(),
  [`proto/${PROTO_FILE}`]: protoText(proto),
  'libs/api/src/field-numbers.generated.ts': `// \`npm run generate\` only ever adds to this. A field's number in the proto file is its place in its list, from 1.
export const FIELD_NUMBERS: Record<string, string[]> = ${lineByLine(proto.numbers)};\n`,
  'libs/client/src/routes.generated.ts': `// Written by \`npm run generate\`, so that the client need not load the operations' validators.
export const ROUTES = ${lineByLine(routes)};\n`,
  'docs/team.schema.json': `${JSON.stringify({ $schema: DRAFT, title: 'Muster team file', ...schema }, null, 2)}\n`,
};

for (const [file, wanted] of Object.entries(files)) {
  if (existsSync(file) && readFileSync(file, 'utf8') === wanted) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is out of date. Run: npm run generate`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, wanted);
  }
}
