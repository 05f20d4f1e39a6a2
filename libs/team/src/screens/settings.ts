import { Refusal } from '#lib/rules';
import { requireMember } from '../roster/members.js';
import type { Member, Team } from '../team.js';
import type { ScreenSettings } from './events.js';
import { hasComputer } from './tools.js';

export function screenSettingsOf({ profile: { screen = {} } }: Member): ScreenSettings {
  const { geometry = '1440x900', placement = 'auto' } = screen;
  const { auto_start = false, min_free_memory_mb = 1536, idle_stop_minutes = 30 } = screen;
  return { geometry, placement, auto_start, min_free_memory_mb, idle_stop_minutes };
}

export function requireScreenOwner(team: Team, agent: string): Member {
  const member = requireMember(team, agent);
  if (hasComputer(member.profile)) return member;
  throw new Refusal('conflict', `${member.name} has no screen. Add "computer" to its tools.`);
}
