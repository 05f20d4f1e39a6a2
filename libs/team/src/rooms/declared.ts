import type { Team } from '../team.js';

export interface DeclaredRoom {
  name: string;
}

export function roomsOf(_team: Team): DeclaredRoom[] | undefined {
  return undefined;
}
