import type { Dirent } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join, resolve, sep } from 'node:path';
import { AgentFile, inspect, type ExportedAgent, type NoteView, type SkillFile } from '#lib/api';
import { isJsonObject, parseJson } from '#lib/json';
import { fold } from '#lib/team';
import { readSkill, readSource, readText, TeamFileError, teamFileText, Values } from '#lib/team-file';
import { Failure, UsageError } from '../failure.js';
import { warn } from '../output.js';

const [PROFILE, SOUL, SKILLS, MEMORY] = ['profile.yaml', 'SOUL.md', 'skills', 'memory'];
/** The first line of a note whose name no file can have. */
const NAMED = /^<!-- note: (".*") -->\n/;

export async function writeAgentFolder(
  folder: string,
  { profile: { soul, ...profile }, skills, memory }: ExportedAgent,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0) throw new UsageError(`${folder} is not empty. Name a new folder.`);
  await writeFile(join(folder, PROFILE), teamFileText(profile));
  await writeFile(join(folder, SOUL), soul === undefined ? '' : `${soul}\n`);
  for (const skill of skills) await writeSkill(resolve(folder, SKILLS), skill);
  if (memory.length > 0) await mkdir(join(folder, MEMORY));
  const taken = new Set<string>();
  for (const { name, text } of memory) {
    const plain = Array.from(name.replace(/^[. ]|[\\/:*?"<>|\p{C}]|^(con|prn|aux|nul|com\d|lpt\d)\b/giu, '_'))
      .slice(0, 50)
      .join('');
    let stem = plain;
    // Some file systems ignore case.
    for (let twin = 2; taken.has(fold(stem)); twin++) stem = `${plain}-${twin}`;
    taken.add(fold(stem));
    const heading = stem.normalize() === name && !NAMED.test(text) ? '' : `<!-- note: ${JSON.stringify(name)} -->\n`;
    await writeFile(join(folder, MEMORY, `${stem}.md`), `${heading}${text}\n`);
  }
}

async function writeSkill(shelf: string, { name, description, instructions, files = [] }: SkillFile): Promise<void> {
  const main = { path: 'SKILL.md', text: `---\n${teamFileText({ name, description })}---\n\n${instructions}\n` };
  for (const { path, text } of [...files, main]) {
    const file = join(shelf, name, path);
    // On Windows, a backslash in a name is a separator.
    if (!file.startsWith(shelf + sep)) throw new Failure(`${path} of the skill ${name} would lie outside ${shelf}.`);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  }
}

/** Links are not followed, since a folder from someone else could point at any of this machine's files. */
export async function readAgentFolder(folder: string, name?: string): Promise<ExportedAgent> {
  const agent: Omit<ExportedAgent, 'profile'> = { skills: [], memory: [] };
  let [profileFile, soul]: (string | undefined)[] = [];
  for (const entry of await entriesOf(folder)) {
    const path = join(folder, entry.name);
    const is = (pattern: RegExp): boolean => entry.isFile() && pattern.test(entry.name);
    const holds = (wanted: string): boolean => entry.isDirectory() && fold(entry.name) === wanted;
    if (is(/^profile\.(ya?ml|json)$/i) && profileFile === undefined) profileFile = path;
    else if (is(/^soul(\.md)?(\.txt)?$/i) && soul === undefined) soul = await textOf(path);
    else if (is(/^memory\.md$/i)) agent.memory.push(await noteIn(path));
    else if (holds(MEMORY)) agent.memory.push(...(await each(path, isNote, noteIn)));
    else if (holds(SKILLS))
      agent.skills.push(
        ...(await each(
          path,
          (inner) => inner.isDirectory(),
          (skill) => readSkill(skill),
        )),
      );
    else warn(`${path} is left out.`);
  }
  if (profileFile === undefined && !soul?.trim())
    throw new UsageError(
      `${folder} has no ${PROFILE}, and no ${SOUL} with text in it. Name the folder that holds them.`,
    );
  const twin = agent.memory.find((note, at) => agent.memory.findIndex((other) => other.name === note.name) < at);
  if (twin) throw new UsageError(`Two files in ${folder} are the note ${JSON.stringify(twin.name)}. Rename one.`);

  const profile = await profileIn(profileFile, basename(resolve(folder)).normalize());
  if (soul && profile.soul !== undefined)
    throw new UsageError(`Both ${SOUL} and ${profileFile} give a soul. Keep one.`);
  const own = agent.skills.map((skill) => skill.name);
  // A skill that was dropped into the folder is meant to be used.
  if (own.length > 0) profile.tools = [...new Set([...(profile.tools ?? []), SKILLS])];
  profile.skills &&= [...new Set([...profile.skills, ...own])];
  return { ...agent, profile: { ...profile, name: name ?? profile.name, ...(soul && { soul }) } };
}

async function entriesOf(folder: string): Promise<Dirent[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    throw ['ENOENT', 'ENOTDIR'].includes(error.code ?? '') ? new UsageError(`There is no folder ${folder}.`) : error;
  });
  return entries.filter(({ name }) => !name.startsWith('.')).sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function each<T>(
  folder: string,
  fits: (entry: Dirent) => boolean,
  read: (path: string) => Promise<T>,
): Promise<T[]> {
  const found: T[] = [];
  for (const entry of await entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (fits(entry)) found.push(await read(path));
    else warn(`${path} is left out.`);
  }
  return found;
}

const isNote = (entry: Dirent): boolean => entry.isFile() && /\.(md|markdown|txt)$/i.test(entry.name);

async function noteIn(path: string): Promise<NoteView> {
  const text = await textOf(path);
  const [heading = '', written = ''] = NAMED.exec(text) ?? [];
  const given = parseJson(written);
  if ('value' in given && typeof given.value === 'string')
    return { name: given.value, text: text.slice(heading.length) };
  return { name: basename(path, extname(path)).normalize(), text };
}

async function textOf(path: string): Promise<string> {
  return (await readText(path)).replace(/\n$/, '');
}

async function profileIn(file: string | undefined, name: string): Promise<AgentFile> {
  if (file === undefined) return { name };
  const values = new Values(await readSource(file));
  const given = values.read(AgentFile);
  const { value, problems } = inspect(AgentFile, isJsonObject(given) ? { name, ...given } : given);
  if (problems.length === 0) return value;
  throw new TeamFileError(problems.map((problem) => values.mistakeOf(problem, 'A profile')));
}
