import type { MissionView } from '#lib/api';
import { iso } from '#lib/rules';
import { canOverrule, requireMission, sectionsOf, waitsForPerson, type Mission, type Team } from '#lib/team';

const SHOWN_VERDICTS = 200;

export function statusOf(team: Team, m: Mission): MissionView['status'] {
  if (m.phase === 'ended' && m.run.result) return m.run.result.status;
  return waitsForPerson(team, m) ? 'waiting' : 'running';
}

function resultView({ status, ...result }: NonNullable<Mission['run']['result']>): MissionView['result'] {
  return result;
}

export function missionView(team: Team): MissionView {
  const m = requireMission(team);
  const { charter, run, phase, kind, mode, counts } = m;
  return {
    team: team.settings.name,
    goal: charter.goal,
    repo: charter.repo,
    phase,
    kind,
    mode,
    run: run.number,
    status: statusOf(team, m),
    started_at: iso(m.began.time),
    progress: {
      done: counts.verified,
      total: counts.verified + counts.unsettled,
      round: m.verdicts.at(-1)?.round ?? 0,
      turns: team.chains.get(run.chain)?.usage.turns ?? run.turns,
      turn_limit: m.limits.turns,
    },
    can_overrule: canOverrule(m),
    approval: [...team.gates.values()].find(({ tool }) => tool === 'mission_plan')?.id,
    question: run.question,
    notes: [...m.notes],
    members: [...m.seats.values()].map(({ name, role, status, strong, trust }) => ({
      name,
      role,
      status,
      model: strong === undefined ? 'standard' : 'strong',
      trust: role === 'contributor' ? trust : undefined,
    })),
    smm: sectionsOf(team, m),
    tasks: [...m.works.values()].map(({ id, stage, owner, result, spec: { name, subject, after, contracts } }) => ({
      id,
      name,
      subject,
      stage,
      owner: owner?.name,
      summary: result?.summary,
      after: after ?? [],
      contracts: contracts ?? [],
    })),
    verdicts: m.verdicts.slice(-SHOWN_VERDICTS),
    flags: m.flags.map((flag) => ({ ...flag })),
    scorecard: run.scorecard,
    debrief: run.debrief,
    result: phase === 'ended' && run.result ? resultView(run.result) : undefined,
    since: run.chain,
    seq: team.seq,
  };
}
