// What make.ts, which stores an installation, and the tests that open it have in common.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { accountRules } from '#lib/account';
import { FORMAT } from '#lib/log';
import { teamRules } from '#lib/team';
import { migrations } from '../../migrations/index.js';

export const STORED = fileURLToPath(new URL('.', import.meta.url));
export const NAMES = readdirSync(STORED).filter((name) => name.startsWith('format-'));
/** Named for the format, the number of migrations, and the versions of the team's and the account's rules. */
export const CURRENT = `format-${FORMAT}-schema-${migrations.length}-rules-${teamRules.version}-${accountRules.version}`;

export const save = (name, part, content) => writeFileSync(join(STORED, name, `${part}.gz`), gzipSync(content));
export const load = (name, part) => gunzipSync(readFileSync(join(STORED, name, `${part}.gz`)));

/** A folder's files as one object, in base64 by path. */
export function packed(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, 'base64')]));
}

export function unpack(files, folder) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, 'base64');
  }
  return folder;
}
