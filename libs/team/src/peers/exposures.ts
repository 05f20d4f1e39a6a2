import { Refusal } from '#lib/rules';
import { cancelChain } from '../chains/ending.js';
import { requireMember, requireRealTeam, requireSettled } from '../roster/members.js';
import { fold, memberNameProblem } from '../roster/names.js';
import type { Team, TeamDecision } from '../team.js';
import type { Exposure, PeerInputs } from './events.js';

const MOST_EXPOSURES = 1000;

export function requireExposure(team: Team, id: string): Exposure {
  const exposure = team.peers.exposures.get(id);
  if (exposure) return exposure;
  throw new Refusal('not_found', `No exposure ${JSON.stringify(id)}. List them with: muster peer exposed.`);
}

export function expose(d: TeamDecision, { peer, agent }: PeerInputs['exposure.created']): void {
  const team = d.state;
  const problem = memberNameProblem(peer);
  if (problem) throw new Refusal('invalid', `The peer's name ${JSON.stringify(peer)} ${problem}.`);
  const member = agent === undefined ? undefined : requireMember(team, agent);
  if (member) requireSettled(team, member);
  else requireRealTeam(team, 'team chat');
  if (member?.profile.father) throw new Refusal('invalid', `${member.name} takes requests only from people.`);
  if (member?.profile.helper) throw new Refusal('invalid', `${member.name} works only for whoever started it.`);
  const others = [...team.peers.exposures.values()];
  if (others.some((other) => other.member === member && fold(other.peer) === fold(peer))) {
    const what = member?.name ?? team.settings.name;
    throw new Refusal(
      'conflict',
      `${what} is already exposed to ${peer}. For other terms or a new key, unexpose it first.`,
    );
  }
  if (others.length >= MOST_EXPOSURES)
    throw new Refusal('over_limit', `A team has at most ${MOST_EXPOSURES} exposures.`);
  d.accept();
}

export function endExposure(d: TeamDecision, { id, peer, open }: Exposure, reason: string): void {
  d.emit('exposure.ended', { exposure: id, peer, reason });
  for (const chain of [...open].flatMap((task) => d.state.chains.get(task) ?? []))
    d.because(chain.id, () => cancelChain(d, chain, 'stopped', reason));
}
