import { limitsFile, type MemberView, type TeamView } from '#lib/api';
import type { Instant } from '#lib/rules';
import {
  chatThread,
  DEFAULT_TEAM,
  effectiveEdges,
  fold,
  reservedTokens,
  spentToday,
  type Member,
  type Team,
} from '#lib/team';
import { avatarFor } from '../bots/avatars.js';

/** The pairs of a team that lists no edges grow with the square of its size. */
const MOST_SPELT_OUT = 32;

function statusOf(team: Team, member: Member): MemberView['status'] {
  if (team.bots.leaving.has(member.id)) return 'moving';
  if (team.paused || member.paused) return 'paused';
  if (member.turns.size === 0) return 'idle';
  return [...member.turns.values()].every(({ hold }) => hold === 'gate' || hold === 'budget') ? 'waiting' : 'working';
}

export function memberView(team: Team, member: Member): MemberView {
  const { name, title, avatar = avatarFor(name), description, model = team.settings.model, remote } = member.profile;
  return {
    name,
    title,
    avatar,
    thread: chatThread(member),
    description,
    model,
    remote,
    status: statusOf(team, member),
    turns: member.turns.size,
    queued: member.waiting,
  };
}

export function teamView(id: string, team: Team, now: Instant): TeamView {
  const { name, description, entry, limits, daily_tokens } = team.settings;
  const members = [...team.members.values()];
  const hasPairs = fold(name) !== DEFAULT_TEAM && (team.edges !== null || members.length <= MOST_SPELT_OUT);
  return {
    id,
    name,
    description,
    entry,
    paused: team.paused,
    members: members.map((member) => memberView(team, member)),
    edges: hasPairs ? effectiveEdges(team) : [],
    lists_edges: team.edges !== null,
    limits: limitsFile(limits),
    budget: { daily_tokens, spent_today: spentToday(team, now), reserved: reservedTokens(team) },
    needs_you: team.needsYou.size > 0,
    needs: [...team.needsYou.values()],
    open_chains: team.chains.size,
    open_approvals: team.gates.size,
    seq: team.seq,
  };
}
