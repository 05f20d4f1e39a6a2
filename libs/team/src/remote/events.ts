import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import type { Call } from '../calls/events.js';
import { setDeadline } from '../deadlines.js';
import type { Team } from '../team.js';
import { turnOf, type Turn } from '../turns/events.js';

/** How long another program keeps a call without a sign of life. */
export const LEASE = 30_000;

/** What a program says that it holds. `agent` is given for a remote member's turn, and not for a service's call. */
export interface Held {
  turn: Seq;
  lease: Seq;
  agent?: string;
}

export interface RemoteInputs {
  'turn_take.requested': { agent: string };
  'call_claim.requested': { turn: Seq; call: Seq };
  'heartbeat.received': Held;
}

export interface RemoteEvents extends RemoteInputs {
  /** Its position is the lease. */
  'call.taken': { turn: Seq; call: Seq; kind: Call['kind']; until: Instant };
  /** Without `renews`, the turn waits for something other than its holder, and keeps the deadline of that wait. */
  'lease.extended': { turn: Seq; until: Instant; renews?: true };
}

/** Whether another program makes this call. Such a call is offered and taken, and outlives the team's host. */
export function isOffer(call: Pick<Call, 'kind'> | undefined): boolean {
  return call?.kind === 'remote' || call?.kind === 'service';
}

export function leaseEnd(now: Instant, call: Call | undefined): Instant {
  return Math.min(now + LEASE, call?.until ?? Infinity);
}

function extend(team: Team, turn: Turn, until: Instant, id: Seq): void {
  setDeadline(team, turn, { at: until, id, turn });
}

export const evolveRemote: Evolvers<Team, RemoteEvents> = {
  'turn_take.requested': () => undefined,
  'call_claim.requested': () => undefined,
  'heartbeat.received': () => undefined,
  'call.taken'(team, { turn: id, kind, until }, { seq }) {
    const turn = turnOf(team, id);
    known(turn.call, 'call').lease = seq;
    if (kind === 'remote') turn.holder = seq;
    extend(team, turn, until, seq);
  },
  'lease.extended'(team, { turn, until, renews }, { seq }) {
    if (renews) extend(team, turnOf(team, turn), until, seq);
  },
};
