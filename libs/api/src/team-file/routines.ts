import type { Problem, TeamDefinition } from '#lib/team';
import { Field, name } from '../fields.js';

export class RoutineFile {
  @Field(name) name!: string;
}

export function routineProblems(_definition: TeamDefinition): Problem[] {
  return [];
}
