import { known, Refusal } from '#lib/rules';
import { abandonCall, mayHaveActed, unknownOutcome } from '../calls/abandon.js';
import { finishTool } from '../calls/tool-calls.js';
import { findMember, requireMember } from '../roster/members.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { endTurn } from '../turns/ending.js';
import type { Turn } from '../turns/events.js';
import { PATIENCE, takeStep } from '../turns/steps.js';
import { leaseEnd, type Held, type RemoteInputs } from './events.js';

/** The member's oldest turn that no program holds. */
export function offeredTurn(member: Member): Turn | undefined {
  for (const turn of member.turns.values())
    if (turn.call?.kind === 'remote' && turn.call.lease === undefined) return turn;
  return undefined;
}

function take(d: TeamDecision, turn: Turn): void {
  const call = known(turn.call, 'call');
  d.accept(turn.chain.id, call.id);
  d.emit('call.taken', { turn: turn.id, call: call.id, kind: call.kind, until: leaseEnd(d.now, call) }, turn.chain.id);
}

export function takeTurn(d: TeamDecision, { agent }: RemoteInputs['turn_take.requested']): void {
  const member = requireMember(d.state, agent);
  const turn = offeredTurn(member);
  if (turn) return take(d, turn);
  if (member.profile.remote) throw new Refusal('conflict', `No turn of ${member.name} is waiting.`);
  throw new Refusal('invalid', `${member.name} is not a remote member. Set "remote: true" for it in the team file.`);
}

export function claimCall(d: TeamDecision, claim: RemoteInputs['call_claim.requested']): void {
  const turn = d.state.turns.get(claim.turn);
  const call = turn?.call;
  if (turn && call?.id === claim.call && call.kind === 'service' && call.lease === undefined) return take(d, turn);
  throw new Refusal('conflict', `Call ${claim.call} is not waiting for a service.`);
}

export function findHeld(team: Team, { turn: id, lease, agent }: Held): Turn | undefined {
  const turn = team.turns.get(id);
  if (agent === undefined) return turn?.call?.kind === 'service' && turn.call.lease === lease ? turn : undefined;
  return turn?.holder === lease && turn.member === findMember(team, agent) ? turn : undefined;
}

export function requireHeld(team: Team, held: Held): Turn {
  const turn = findHeld(team, held);
  if (!turn) throw new Refusal('conflict', `Lease ${held.lease} on turn ${held.turn} has ended. Drop that work.`);
  return turn;
}

export function takeHeartbeat(d: TeamDecision, held: Held): void {
  const turn = requireHeld(d.state, held);
  const call = turn.call?.lease === held.lease ? turn.call : undefined;
  d.accept(turn.chain.id, held.lease);
  d.emit('lease.extended', { turn: turn.id, until: leaseEnd(d.now, call), renews: call && true }, turn.chain.id);
}

/** The holder has gone silent, or the call's time is up. */
export function lapse(d: TeamDecision, turn: Turn): void {
  const { kind, lease, until } = known(turn.call, 'call');
  const [uncertain, timeIsUp] = [mayHaveActed(turn), d.now >= until];
  const why = !timeIsUp
    ? 'The program that held it went silent.'
    : lease === undefined
      ? 'No program took it in time.'
      : 'It ran out of time.';
  abandonCall(d, turn, timeIsUp ? 'timeout' : 'lost');
  const mayRepeat = !timeIsUp && !uncertain && turn.restarts < PATIENCE;
  if (!mayRepeat && kind === 'remote') return endTurn(d, turn, 'failed', { reason: why });
  if (!mayRepeat) finishTool(d, turn, uncertain ? unknownOutcome(why) : { status: 'error', result: why });
  takeStep(d, turn);
}
