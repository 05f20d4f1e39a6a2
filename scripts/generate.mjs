// Writes the files that follow from the lists of operations and commands. With --check, fails if one is out of date instead.
import { mkdirSync, readFileSync, writeFileSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { operations, PROTO_FILE, protoPackage, protoText, strictSchema, TeamFile } from '#lib/api';
import { commandReference } from './command-reference.mjs';

const routes = Object.fromEntries(Object.entries(operations).map(([name, { http }]) => [name, http]));

const proto = protoPackage();

// In a file, these may be paths that the reader puts inline.
const schema = strictSchema(TeamFile);
const { skills, script } = schema.properties;
skills.items = { anyOf: [skills.items, { type: 'string', description: 'A folder with a SKILL.md.' }] };
schema.properties.script = { anyOf: [script, { type: 'string', description: 'A file with the rules.' }] };

const files = {
  'docs/commands.md': commandReference(),
  [`proto/${PROTO_FILE}`]: protoText(proto),
  'libs/api/src/field-numbers.generated.ts': `// \`npm run generate\` only ever adds to this. A field's number in the proto file is its place in its list, from 1.
    export const FIELD_NUMBERS: Record<string, string[]> = ${JSON.stringify(proto.numbers, null, 2)};`,
  'libs/client/src/routes.generated.ts': `// Written by \`npm run generate\`, so that the client need not load the operations' validators.
    export const ROUTES = ${JSON.stringify(routes, null, 2)};`,
  'docs/team.schema.json': JSON.stringify({
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Muster team file',
    ...schema,
  }),
};

for (const [file, text] of Object.entries(files)) {
  const wanted = file.endsWith('.proto')
    ? text
    : await format(text, { ...(await resolveConfig(file)), filepath: file });
  if (existsSync(file) && readFileSync(file, 'utf8') === wanted) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is out of date. Run: npm run generate`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, wanted);
  }
}
