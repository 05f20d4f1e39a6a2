import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { chainOf, type Chain, type ChainUsage } from '../../chains/events.js';
import { clearDeadline, setDeadline, type Timer } from '../../deadlines.js';
import type { Attachment } from '../../equipment/workbench.js';
import type { Metadata, Team } from '../../team.js';
import type { BotAddress } from '../addresses.js';

export type Words = { author: string; text: string; attachments?: Attachment[] };

/** "Take a turn on these messages." Deliveries and rooms both ask this, of any address. */
export interface TurnRequest {
  /** The same for every request of one sender in one thread, or of one room. */
  conversation: string;
  /** Where it is answered: in the Bot Chat, or in a conversation that is kept for the room. */
  reason: 'delivery' | 'room';
  messages: Words[];
  instruction: string;
  depth: number;
  /** How many turns all that follows from it may take. */
  turns: number;
}

/** "This is how it ended." */
export type TurnReport = ({ status: 'answered'; text: string } | { status: 'silent' } | TurnFailure) & {
  turns: number;
  scripted?: true;
  usage?: ChainUsage;
};

interface TurnFailure {
  status: 'failed';
  reason: string;
  /** The team that the bot has moved to, if that is why. */
  moved_to?: string;
}

/** A request on the side of the team that made it. */
export interface Summons extends Timer {
  kind: 'summons';
  id: Seq;
  /** The delivery, or the room's chain. Each has one summons at a time. */
  owner: Seq;
  to: BotAddress;
  chain: Chain;
  turns: number;
  since: Instant;
}

/** A request on the side of the team that serves it, in a chain of its own. No `team` means that it asked itself. */
export interface Visit extends Origin {
  chain: Chain;
}

export interface Origin {
  team?: string;
  summons: Seq;
  owner: Seq;
}

export interface SummonsState {
  /** By owner. */
  summonses: Map<Seq, Summons>;
  /** By chain. */
  visits: Map<Seq, Visit>;
}

export interface Arrival extends Origin, TurnRequest {
  agent: string;
  chain: Seq;
  metadata?: Metadata;
  traceparent?: string;
}

export type SummonsLetter =
  | ({ type: 'summons' } & Arrival)
  | ({ type: 'summons_withdrawn'; reason: string } & Origin)
  | { type: 'summons_report'; summons: Seq; owner: Seq; report: TurnReport };

export interface SummonsEvents {
  'summons.sent': { owner: Seq; to: BotAddress; turns: number; until: Instant };
  'summons.ended': { owner: Seq } & TurnReport;
  'summons.withdrawn': { owner: Seq; reason: string };
  'visit.began': Origin & { agent: string };
  'visit.ended': Record<string, never>;
}

function close(team: Team, { owner }: { owner: Seq }): Summons {
  const summons = known(team.deliveries.summonses.get(owner), 'summons');
  clearDeadline(team, summons);
  team.deliveries.summonses.delete(owner);
  return summons;
}

export const evolveSummons: Evolvers<Team, SummonsEvents> = {
  'summons.sent'(team, { owner, to, turns, until }, event) {
    const { seq: id, time: since } = event;
    const chain = chainOf(team, event);
    const summons: Summons = { kind: 'summons', id, owner, to, chain, turns, since, deadline: undefined };
    team.deliveries.summonses.set(owner, summons);
    setDeadline(team, summons, { at: until, id, timer: summons });
  },
  'summons.ended'(team, report) {
    const { usage } = close(team, report).chain;
    for (const [key, used] of Object.entries(report.usage ?? {})) usage[key as keyof ChainUsage] += used as number;
  },
  'summons.withdrawn': close,
  'visit.began'(team, { team: from, summons, owner }, event) {
    const chain = chainOf(team, event);
    team.deliveries.visits.set(chain.id, { team: from, summons, owner, chain });
  },
  'visit.ended'(team, _, { chain }) {
    team.deliveries.visits.delete(chain ?? 0);
  },
};
