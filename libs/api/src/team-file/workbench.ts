import type { Problem, TeamDefinition } from '#lib/team';
import { Field, name, Optional, text } from '../fields.js';

const SKILL_NAME = /^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u;
const HOST = /^(\*|((\*\.)?[a-z\d_-]+(\.[a-z\d_-]+)*|\[[a-f\d:]+\])(:[1-9]\d{0,4})?)$/i;

export class SkillResource {
  @Field(text({ min: 1, max: 260 }), 'Relative to the skill, such as references/tone.md.') path!: string;
  @Field(text(), 'Its content.') text!: string;
}

export class SkillFile {
  @Field(name, 'Lower-case letters, digits and hyphens.') name!: string;
  @Field(text({ min: 1, max: 1024 }), 'What it is for and when to use it. Members always see this.')
  description!: string;
  @Field(text({ min: 1, max: 100_000 }), 'The body of its SKILL.md, which is loaded on demand.') instructions!: string;
  @Optional([SkillResource], 'Further files that the instructions refer to.') files?: SkillResource[];
}

export function workbenchProblems({ settings: { skills = [], hosts = [] } }: TeamDefinition): Problem[] {
  const problems: Problem[] = [];
  const report = (path: Problem['path'], given: string, problem: string): void =>
    void problems.push({ path, message: `${JSON.stringify(given)} ${problem}.` });
  const names = new Set<string>();
  for (const [index, { name, files = [] }] of skills.entries()) {
    const at = ['skills', index];
    if (!SKILL_NAME.test(name)) report([...at, 'name'], name, 'must be lower-case words joined by hyphens');
    else if (names.has(name)) report([...at, 'name'], name, 'is the name of an earlier skill');
    names.add(name);
    for (const [file, { path }] of files.entries()) {
      if (path.split('/').some((part) => /^\.{0,2}$|\p{Cc}/u.test(part)))
        report([...at, 'files', file, 'path'], path, 'must be a plain path within the skill, such as scripts/run.sh');
    }
  }
  for (const [index, host] of hosts.entries())
    if (!HOST.test(host))
      report(['hosts', index], host, 'must be a host such as example.com, *.example.com or example.com:8080');
  return problems;
}
