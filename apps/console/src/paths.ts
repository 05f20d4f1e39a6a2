const part = encodeURIComponent;

export type TeamTab = 'graph' | 'tasks' | 'audit' | 'chat' | 'files';

export const teamPath = (team: string, tab?: TeamTab): string => `/agents/team/${part(team)}${tab ? `/${tab}` : ''}`;
export const botPath = (team: string, bot: string): string => `/agents/bot/${part(team)}/${part(bot)}`;
export const roomPath = (team: string, room: string): string => `/agents/room/${part(team)}/${part(room)}`;
export const missionPath = (team: string): string => `/missions/${part(team)}`;
export const presetPath = (publisher: string, name: string): string => `/marketplace/${part(publisher)}/${part(name)}`;
export const auditPath = (team: string, seq: number): string => `${teamPath(team, 'audit')}?at=${seq}`;

/** Where bots live until they are moved. It has no chat, state or graph of its own. */
export const DEFAULT_TEAM = 'default';
export const FATHER = botPath(DEFAULT_TEAM, 'father');

/** The page on which a thread is read. Those apart from the team chat have names such as `@bot/editor`. */
export function threadPath(team: string, thread = 'main'): string {
  const [kind, name = '', session] = thread.split('/');
  if (kind === '@bot') return botPath(team, name);
  if (kind === '@session') return `${botPath(team, name)}?session=${part(session ?? '')}`;
  if (kind === '@room') return roomPath(team, name);
  return teamPath(team, 'chat') + (thread === 'main' ? '' : `?thread=${part(thread)}`);
}
