import type { Lease, Work } from '#lib/api';
import { iso, known, Refusal, type Seq } from '#lib/rules';
import { eventOf, findHeld, type Held, type Team, type TeamEvent, type Turn } from '#lib/team';
import type { TeamContext } from './context.js';

/** What a program is told of the call that these events gave it, and the turn as it stands. */
export function takenWork(team: Team, events: TeamEvent[]): { work: Work; turn: Turn } {
  const { seq: lease, data } = known(eventOf(events, 'call.taken'), 'call');
  const turn = team.turns.get(data.turn);
  if (turn?.call?.lease !== lease) throw new Refusal('conflict', `The lease on turn ${data.turn} has already ended.`);
  const { id: chain, thread, metadata } = turn.chain;
  const work = {
    team: team.settings.name,
    agent: turn.member.name,
    turn: turn.id,
    lease,
    thread,
    chain,
    metadata,
    expires_at: iso(data.until),
  };
  return { work, turn };
}

/**
 * What the result of a held call says about itself. For a lease that has ended it names no call, and the rules refuse
 * it, unless its idempotency key shows that it was taken before.
 */
export function heldCall({ host }: TeamContext, held: Held): { turn: Seq; call: Seq; lease: Seq } {
  return { turn: held.turn, call: findHeld(host.state, held)?.call?.id ?? 0, lease: held.lease };
}

export async function heartbeat(team: TeamContext, held: Held): Promise<Lease> {
  const { data } = known(eventOf(await team.change('heartbeat.received', held), 'lease.extended'), 'lease');
  return { expires_at: iso(data.until) };
}
