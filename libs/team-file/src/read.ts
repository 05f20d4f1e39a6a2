import { dirname, isAbsolute, join } from 'node:path';
import { inspect, ScriptRule, TeamFile, teamFileProblems } from '#lib/api';
import { isJsonObject } from '#lib/json';
import type { Problem } from '#lib/team';
import { TeamFileError, type Mistake } from './mistakes.js';
import { readSkill } from './skill-folder.js';
import { readSource } from './source.js';
import { MOST_CHARACTERS, Values } from './values.js';

/** Reads and checks a team file in YAML or JSON, with its script and skills put inline. Fails with a `TeamFileError`. */
export async function readTeamFile(file: string): Promise<TeamFile> {
  const team = new Values(await readSource(file));
  let given = team.read(TeamFile);
  const beside = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  let script: Values | undefined;
  if (isJsonObject(given) && typeof given.script === 'string') {
    script = new Values(await readSource(beside(given.script), team.placeOf(['script'])));
    given = { ...given, script: script.read(ScriptRule) };
  }
  if (isJsonObject(given) && Array.isArray(given.skills)) {
    const skills: unknown[] = [];
    let characters = 0;
    for (const [at, skill] of given.skills.entries()) {
      const place = team.placeOf(['skills', at]);
      skills.push(typeof skill === 'string' ? await readSkill(beside(skill), place) : skill);
      if ((characters += JSON.stringify(skills[at]).length) > MOST_CHARACTERS)
        throw new TeamFileError([{ ...place, message: 'With its skills written out, this file is too large.' }]);
    }
    given = { ...given, skills };
  }

  const { value, problems } = inspect(TeamFile, given);
  // How many members a team may have is the server's to say.
  if (problems.length === 0) problems.push(...teamFileProblems(value, { members: Infinity }));
  if (problems.length === 0) return value;

  const located = (problem: Problem): Mistake => ({
    ...team.mistakeOf(problem, 'A team file'),
    ...(problem.path[0] === 'script' && script?.placeOf(problem.path.slice(1))),
  });
  throw new TeamFileError(
    problems.map(located).sort((a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0)),
  );
}
