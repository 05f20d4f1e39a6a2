import { known, type Evolvers, type Seq } from '#lib/rules';
import { findMember, memberOf } from '../roster/members.js';
import { fold } from '../roster/names.js';
import type { Team } from '../team.js';
import { missionOf, type Mission, type Role, type Seat } from './mission.js';

export interface SeatEvents {
  /** A new seat, or a change to one. */
  'mission.cast': Role;
  'mission.seated': { agent: string; status: Seat['status']; read_back?: Seq; reason?: string };
  'mission.placed': { agent: string; folder: string };
  /** All the duties that it now knows of. */
  'mission.owed': { agent: string; duties: string[] };
  'mission.briefed': { agent: string; seen: [key: string, version: number][] };
  /** Its transcript was summed up, so its next brief repeats the SMM. */
  'mission.forgot': { agent: string };
  'mission.reminded': { agent: string };
  'mission.struck': { agent: string; reason: string };
  /** A check for stalls found it without progress, or with. */
  'mission.watched': { agent: string; quiet: boolean };
  'mission.shutdown_requested': { agent: string };
  'mission.shutdown_answered': { agent: string; note?: string };
}

export function findSeat(m: Mission, name: string): Seat | undefined {
  return m.seats.get(name) ?? m.seats.get(fold(name));
}

export function seatOf(m: Mission, name: string): Seat {
  return known(findSeat(m, name), 'seat');
}

function seat(team: Team, agent: string): Seat {
  return seatOf(missionOf(team), agent);
}

/** The turn that it is being woken for is no progress in itself. */
function expectTurn(team: Team, agent: string): void {
  Object.assign(seat(team, agent), { mark: memberOf(team, agent).turnsEnded + 1, quiet: 0 });
}

export const evolveSeats: Evolvers<Team, SeatEvents> = {
  'mission.cast'(team, role) {
    const m = missionOf(team);
    const known = findSeat(m, role.name);
    if (known) return void Object.assign(known, role);
    m.seats.set(fold(role.name), {
      ...role,
      status: 'absent',
      trust: role.trust ?? 'on_change',
      strikes: 0,
      told: [],
      reminders: 0,
      seen: new Map(),
      unheard: [],
      works: new Set(),
      ready: [],
      mark: 0,
      quiet: 0,
    });
  },
  'mission.seated'(team, { agent, status, read_back }) {
    const own = Object.assign(seat(team, agent), { status, readBack: read_back });
    if (status !== 'absent' && status !== 'failed') return;
    Object.assign(own, { strikes: 0, told: [], reminders: 0, seen: new Map(), hasAgreed: false });
    team.policy.busy?.delete(findMember(team, agent)?.id ?? 0);
  },
  'mission.placed'(team, { agent, folder }) {
    memberOf(team, agent).workplace = { folder, hosts: missionOf(team).terms?.hosts ?? [] };
  },
  'mission.owed'(team, { agent, duties }) {
    Object.assign(seat(team, agent), { told: duties, reminders: 0 });
    team.policy.busy?.[duties.length > 0 ? 'add' : 'delete'](memberOf(team, agent).id);
    expectTurn(team, agent);
  },
  'mission.briefed'(team, { agent, seen }) {
    const own = seat(team, agent);
    for (const [key, version] of seen) own.seen.set(key, version);
    own.unheard = [];
    own.hasForgotten &&= seen.length === 0;
  },
  'mission.forgot'(team, { agent }) {
    seat(team, agent).hasForgotten = true;
  },
  'mission.reminded'(team, { agent }) {
    seat(team, agent).reminders++;
    expectTurn(team, agent);
  },
  'mission.struck'(team, { agent }) {
    seat(team, agent).strikes++;
  },
  'mission.watched'(team, { agent, quiet }) {
    const own = seat(team, agent);
    own.quiet = quiet ? own.quiet + 1 : 0;
    own.mark = Math.max(own.mark, memberOf(team, agent).turnsEnded);
  },
  'mission.shutdown_requested': () => undefined,
  'mission.shutdown_answered'(team, { agent }) {
    seat(team, agent).hasAgreed = true;
  },
};
