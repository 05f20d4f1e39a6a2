import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { chainOf, type Chain } from '../chains/events.js';
import { clearDeadline, setDeadline, type Timer } from '../deadlines.js';
import { memberOf } from '../roster/members.js';
import type { Member, Team } from '../team.js';

export const PLACEMENTS = ['auto', 'terminal', 'gateway'] as const;

export interface ScreenSettings {
  geometry: string;
  auto_start: boolean;
  min_free_memory_mb: number;
  idle_stop_minutes: number;
  placement: (typeof PLACEMENTS)[number];
}

export interface ScreenProfile {
  screen?: Partial<ScreenSettings>;
}

/** The person who holds a screen. Names can repeat, so it is their token's ID that counts. */
export interface Holder {
  by: string;
  token: string;
}

/** A bot's work that goes on when its screen is handed back. */
export interface ScreenWait extends Timer {
  id: Seq;
  member: Member;
  chain: Chain;
  depth: number;
  /** What it asked a person to do, unless it only found the screen taken. */
  request: string | undefined;
}

/** Whether a screen runs is a fact of one node, and not in the log. */
export interface ScreenState {
  /** By member ID. */
  held: Map<Seq, Holder>;
  waits: Map<Seq, ScreenWait>;
}

export function emptyScreenState(): ScreenState {
  return { held: new Map(), waits: new Map() };
}

export interface ScreenInputs {
  'take_over.requested': Holder & { agent: string };
  'hand_back.requested': { agent: string; by: string; note?: string };
}

export interface ScreenEvents extends ScreenInputs {
  'screen.taken': Holder & { agent: string };
  /** Without `by`, no person did it. */
  'screen.handed_back': { agent: string; member: Seq; by?: string };
  'screen_wait.started': { agent: string; depth: number; until: Instant; request?: string };
  'screen_wait.ended': { agent: string; wait: Seq; outcome: 'handed_back' | 'timed_out' | 'cancelled' };
}

export const evolveScreens: Evolvers<Team, ScreenEvents> = {
  'take_over.requested': () => undefined,
  'hand_back.requested': () => undefined,
  'screen.taken'(team, { agent, by, token }) {
    team.screens.held.set(memberOf(team, agent).id, { by, token });
  },
  'screen.handed_back'(team, { member }) {
    team.screens.held.delete(member);
  },
  'screen_wait.started'(team, { agent, depth, until, request }, event) {
    const [id, member, chain] = [event.seq, memberOf(team, agent), chainOf(team, event)];
    const wait = { kind: 'screen', id, member, chain, depth, request, deadline: undefined };
    team.screens.waits.set(id, wait);
    setDeadline(team, wait, { at: until, id, timer: wait });
    chain.holds.set(id, { what: `the wait for the screen of ${agent}`, member, forPerson: true });
  },
  'screen_wait.ended'(team, { wait: id }) {
    const wait = known(team.screens.waits.get(id), 'wait for a screen');
    team.screens.waits.delete(id);
    clearDeadline(team, wait);
    wait.chain.holds.delete(id);
  },
};
