import { limitsFile, type MemberView, type TeamView } from '#lib/api';
import type { Instant } from '#lib/rules';
import { edgesOf, spentToday, type Member, type Team } from '#lib/team';

function statusOf(team: Team, member: Member): MemberView['status'] {
  if (team.paused || member.paused) return 'paused';
  if (member.turns.size === 0) return 'idle';
  return [...member.turns.values()].every(({ hold }) => hold === 'gate' || hold === 'budget') ? 'waiting' : 'working';
}

export function memberView(team: Team, member: Member): MemberView {
  const { name, description, model = team.settings.model, remote } = member.profile;
  return {
    name,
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
  const everyone = (from: Member): TeamView['edges'] =>
    members.filter((to) => to !== from).map((to) => ({ from: from.name, to: to.name }));
  return {
    id,
    name,
    description,
    entry,
    paused: team.paused,
    members: members.map((member) => memberView(team, member)),
    edges: edgesOf(team) ?? members.flatMap(everyone),
    limits: limitsFile(limits),
    budget: { daily_tokens, spent_today: spentToday(team, now), reserved: team.budget.reserved },
    needs_you: team.needsYou.size > 0,
    needs: [...team.needsYou.values()],
    open_chains: team.chains.size,
    open_approvals: team.gates.size,
    seq: team.seq,
  };
}
