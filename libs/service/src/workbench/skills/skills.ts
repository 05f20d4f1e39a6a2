import type { Folder } from '#lib/files';
import { listed } from '#lib/json';
import type { DeclaredSkill, Profile, Team } from '#lib/team';
import type { OutsideTool } from '#lib/tools';
import { writeOwn } from '../tools/long-output.js';
import { outsideTool, text } from '../tools/parameters.js';
import { BUNDLED_SKILLS } from './bundled.js';

/** The team's skills, then the bundled ones that none of those replaces. With a profile, those that it may read. */
export function skillsOf({ settings: { skills = [] } }: Pick<Team, 'settings'>, profile?: Profile): DeclaredSkill[] {
  const all = [...skills, ...BUNDLED_SKILLS.filter(({ name }) => !skills.some((own) => own.name === name))];
  return all.filter(({ name }) => profile?.skills?.includes(name) ?? true);
}

/** `workplace` is given for a member with a terminal, which can run a skill's scripts once they are there. */
export function skillRead(skills: DeclaredSkill[], workplace: (() => Promise<Folder>) | undefined): OutsideTool {
  const index = skills.map(({ name, description }) => `- ${name}: ${description.trim().replace(/\s+/g, ' ')}`);
  return outsideTool<{ name: string; file?: string }>({
    name: 'skill_read',
    toolset: 'skills',
    description: [
      'Loads a skill: instructions for one kind of work. When a task fits one, read it before you begin. Your skills:',
      ...(index.length > 0 ? index : ['None.']),
    ].join('\n'),
    required: ['name'],
    properties: {
      name: text("The skill's name."),
      file: text('One of its further files, in place of its instructions.'),
    },
    repeatable: true,
    timeout: 60_000,
    async run({ name, file }) {
      const skill = skills.find((candidate) => candidate.name === name);
      if (!skill) throw new Error(`No skill ${JSON.stringify(name)}. Yours: ${listed(skills.map((s) => s.name))}.`);
      const { instructions, files = [] } = skill;
      const paths = files.map(({ path }) => path).join(', ') || 'none';
      if (file && file !== 'SKILL.md') {
        const found = files.find(({ path }) => path === file.replace(/^\.\//, ''));
        if (!found) throw new Error(`The skill ${name} has no file ${JSON.stringify(file)}. Its files: ${paths}.`);
        return found.text;
      }
      if (files.length === 0) return instructions;
      const folder = await workplace?.();
      const home = `.muster/skills/${name}`;
      if (folder) for (const { path, text } of files) await writeOwn(folder, `${home}/${path}`, text);
      const copies = folder ? ` They are also in ${home}, where you can run a script with its interpreter.` : '';
      return `${instructions}\n\n[Its files, which skill_read gives: ${paths}.${copies}]`;
    },
  });
}
