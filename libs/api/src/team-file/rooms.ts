import type { Problem, TeamDefinition } from '#lib/team';
import { Field, name } from '../fields.js';

export class RoomFile {
  @Field(name) name!: string;
}

export function roomProblems(_definition: TeamDefinition): Problem[] {
  return [];
}
