import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { parse } from 'yaml';
import type { SkillFile, SkillResource } from '#lib/api';
import { asText } from '#lib/files';
import { isJsonObject } from '#lib/json';
import { TeamFileError, type Place } from './mistakes.js';
import { readStart, unreadable } from './source.js';

const MAIN = 'SKILL.md';
/** A team file, with its skills in it, has to fit in a request. */
const MOST_BYTES = 1024 * 1024;
const MOST_FRONT_MATTER = 16_000;

/** The start of a file may end within a character. */
function beginsAsText(start: Buffer): boolean {
  return [0, 1, 2, 3].some((cut) => asText(start.subarray(0, start.length - cut)) !== undefined);
}

/** Reads a folder in the Agent Skills format. Hidden files, links and files that are not text are left out. */
export async function readSkill(given: string, namedAt: Place = { file: given }): Promise<SkillFile> {
  const folder = basename(given) === MAIN ? dirname(given) : given;
  const refuse = (why: string): never => {
    throw new TeamFileError([{ ...namedAt, message: `The skill in ${folder} ${why}` }]);
  };
  let bytes = 0;
  async function textsIn(inner: string): Promise<SkillResource[]> {
    const texts: SkillResource[] = [];
    const here = join(folder, inner);
    const entries = await readdir(here, { withFileTypes: true }).catch(unreadable(here, namedAt));
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      const path = posix.join(inner, entry.name);
      if (entry.isDirectory()) texts.push(...(await textsIn(path)));
      if (!entry.isFile()) continue;
      const start = await readStart(join(folder, path), MOST_BYTES, namedAt);
      const text = start.length > MOST_BYTES ? undefined : asText(start);
      if (text !== undefined) texts.push({ path, text });
      bytes += Buffer.byteLength(text ?? '');
      if (bytes > MOST_BYTES || (start.length > MOST_BYTES && beginsAsText(start)))
        refuse('has more than 1 MiB of text.');
    }
    return texts;
  }

  if (!(await stat(join(folder, MAIN)).catch(() => undefined))) refuse(`has no ${MAIN}.`);
  const texts = await textsIn('');
  const main = texts.find(({ path }) => path === MAIN) ?? refuse(`has a ${MAIN} that is a link or is not UTF-8 text.`);
  const lines = main.text.replace(/\r\n?/g, '\n');
  const [, front = '', body = ''] = /^\s*---[ \t]*\n([^]*?)\n---[ \t]*(?:\n|$)([^]*)/.exec(lines) ?? [];
  if (front.length > MOST_FRONT_MATTER) refuse(`has more than ${MOST_FRONT_MATTER} characters of front matter.`);
  let facts: unknown;
  try {
    facts = parse(front, { schema: 'failsafe', logLevel: 'error' });
  } catch (error) {
    refuse(`has front matter that is not YAML: ${(error as Error).message.split('\n')[0]}`);
  }
  const { name = basename(resolve(folder)), description } = isJsonObject(facts) ? facts : {};
  if (typeof name !== 'string' || typeof description !== 'string')
    return refuse(`needs a name and a description at the top of its ${MAIN}, between two lines of ---.`);
  const files = texts.filter((file) => file !== main);
  return { name, description, instructions: body.trim(), ...(files.length > 0 && { files }) };
}
