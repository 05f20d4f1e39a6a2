import type { Problem, TeamDefinition } from '#lib/team';
import { Field, name } from '../fields.js';

export class SkillFile {
  @Field(name) name!: string;
}

export function workbenchProblems(_definition: TeamDefinition): Problem[] {
  return [];
}
