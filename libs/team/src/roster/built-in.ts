import type { Member, Team } from '../team.js';
import type { Profile } from './events.js';
import { isDefaultTeam } from './members.js';
import { DEFAULT_TEAM, fold } from './names.js';

export const DEFAULT_BOT = 'default';
export const FATHER = 'father';

/** What a bot starts with unless it is told otherwise. */
export const FRESH_TOOLS = ['skills', 'routines'];

/** Every account's default team has these two. */
export const BUILT_IN_BOTS: readonly Profile[] = [
  {
    name: DEFAULT_BOT,
    title: 'Assistant',
    avatar: '💬',
    description: 'Helps with whatever you ask',
    tools: FRESH_TOOLS,
  },
  {
    name: FATHER,
    title: 'Agent Father',
    avatar: '🧭',
    description: 'Builds teams and members from what you ask for in plain words',
    father: true,
  },
];

export function isBuiltIn(team: Team, { key }: Pick<Member, 'key'>): boolean {
  return isDefaultTeam(team) && (key === DEFAULT_BOT || key === FATHER);
}

/** Who is Agent Father follows from the place alone, so no file, copy or edit can give or take that. */
export function inPlace(teamName: string, { father: _, ...profile }: Profile): Profile {
  const builtIn = fold(teamName) === DEFAULT_TEAM && BUILT_IN_BOTS.find(({ name }) => name === fold(profile.name));
  return builtIn ? { ...builtIn, ...profile } : profile;
}
