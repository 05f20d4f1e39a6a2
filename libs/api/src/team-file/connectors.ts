import type { Problem, TeamDefinition } from '#lib/team';
import { Field, name } from '../fields.js';

export class McpServerFile {
  @Field(name) name!: string;
}

export class HttpToolFile {
  @Field(name) name!: string;
}

export function connectorProblems(_definition: TeamDefinition): Problem[] {
  return [];
}
