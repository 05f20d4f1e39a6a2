import type { Team } from '../team.js';

export interface DeclaredRoutine {
  name: string;
}

export function routinesOf(_team: Team): DeclaredRoutine[] | undefined {
  return undefined;
}
