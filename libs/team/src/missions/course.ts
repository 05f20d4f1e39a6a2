import type { JsonObject } from '#lib/json';
import { Refusal, type Instant, type Seq } from '#lib/rules';
import { postNotice } from '../chat/notices.js';
import type { Errand } from '../errands/events.js';
import type { TeamEvents } from '../events.js';
import { findMember } from '../roster/members.js';
import type { Team, TeamDecision } from '../team.js';
import type { Jobs } from './jobs.js';
import { isPresent, missionOf, type Mission } from './mission.js';
import { nextPhase, type Facts, type Signal } from './phases.js';

/** For git's own part of an errand, on a large repository. */
const GIT_TIME = 15 * 60_000;

/** A person can stop the mission's chain, and what is left to do then belongs to none. */
function chainId(team: Team): Seq | null {
  const { chain } = missionOf(team).run;
  return team.chains.has(chain) ? chain : null;
}

export function record<T extends keyof TeamEvents>(d: TeamDecision, type: T, data: TeamEvents[T], cause?: Seq): Seq {
  return d.emit(type, data, chainId(d.state), cause);
}

/** A line for the person, which every member can read in the chat too. It wakes nobody. */
export function announce(d: TeamDecision, text: string): void {
  const chain = d.state.chains.get(missionOf(d.state).run.chain);
  if (chain) postNotice(d, chain, text);
}

/** Announces what must also stand in the mission's status. */
export function note(d: TeamDecision, text: string): void {
  record(d, 'mission.noted', { text });
  announce(d, text);
}

/** Everything that must be dealt with before the gate. */
export function openWork(m: Mission): number {
  return m.counts.unsettled + m.reviews.size + m.openFlags.size + m.run.concerns.length;
}

function factsOf(team: Team, m: Mission): Facts {
  const seats = [...m.seats.values()];
  return {
    isRerun: m.run.number > 1,
    isTriaged: m.kind !== undefined && m.mode !== undefined,
    isCode: m.kind === 'code',
    unreadParts: seats.filter(({ status }) => status === 'reading').length,
    openWork: openWork(m),
    activeMembers: seats.filter((seat) => isPresent(seat) && findMember(team, seat.name)).length,
  };
}

/** Steps the statechart, and says whether it took the signal. */
export function signal(d: TeamDecision, on: Signal, until?: Instant): boolean {
  const m = missionOf(d.state);
  const phase = nextPhase(m.phase, factsOf(d.state, m), on);
  if (phase === m.phase) return false;
  record(d, 'mission.entered', { phase, on, until });
  return true;
}

export function requireMission(team: Team): Mission {
  if (team.mission.current) return team.mission.current;
  throw new Refusal('not_found', `${team.settings.name} is no mission. List them with: muster mission list.`);
}

export function startJob<Job extends keyof Jobs>(d: TeamDecision, job: Job, input: Jobs[Job]['input']): void {
  const { limits, terms } = missionOf(d.state);
  const until = d.now + GIT_TIME + limits.command * ((terms?.commands.length ?? 0) + 1);
  record(d, 'errand.started', { job, input: input as unknown as JsonObject, until });
}

export function isRunning(team: Team, job: keyof Jobs): boolean {
  for (const errand of team.errands.values()) if (errand.job === job) return true;
  return false;
}

export function abandonJobs(d: TeamDecision, which: (errand: Errand) => boolean): void {
  for (const errand of [...d.state.errands.values()])
    if (errand.job.startsWith('mission.') && which(errand))
      record(d, 'errand.abandoned', { errand: errand.id, reason: 'stopped' });
}

/** The folder, in the team's workspace, of the errand that starts next. No two errands share one. */
export function newFolder(d: TeamDecision, purpose: string): string {
  return `work/${d.state.seq + 1}-${purpose}`;
}
