import { known, type Evolvers, type Seq } from '#lib/rules';
import { chainOf, noteStop, type Chain } from '../chains/events.js';
import type { Post } from '../chat/events.js';
import { memberOf } from '../roster/members.js';
import type { Member, Team } from '../team.js';
import type { Turn, TurnOutcome } from '../turns/events.js';
import { wakeOf, type Wake } from '../wakes/events.js';

/** An agent woke another and has not had its answer yet. */
export interface Ask {
  id: Seq;
  chain: Chain;
  message: Seq;
  from: Member;
  to: Member;
  /** The asker's depth, at which the answer wakes it. */
  depth: number;
  recipientDepth: number;
  required: boolean;
  /** Only the ACK is wanted: no answer is passed on, and a confirmation wakes nobody. */
  ackOnly: boolean;
  shown: boolean;
  /** The recipient's closing texts since it was shown the ask. */
  answers: Post[];
  lastPost: Post | undefined;
  /** Why the recipient's latest turn gave no answer. */
  failure: string | undefined;
  ack: Ack | undefined;
}

/** The step of the closed loop that is owed: the recipient's restatement, or the asker's verification. */
export interface Ack {
  owed: 'restatement' | 'verification';
  /** The debtor has had a turn in which it knew. */
  shown: boolean;
  reminders: number;
}

interface AckStep {
  ask: Seq;
  message: Seq;
  from: string;
  to: string;
}

export interface AskEvents {
  /** Its cause is the mention or the wake that it goes with. */
  'ask.opened': { from: string; to: string; response_required?: boolean; ack_required?: boolean; ack_only?: true };
  'ask.closed': { ask: Seq; outcome: 'answered' | 'quiet' | 'failed' | 'cancelled'; reason?: string };
  'ack.sent': AckStep & { restatement: string };
  'ack.verified': AckStep & { correction?: string };
  'ack.reminded': AckStep & { owed: Ack['owed'] };
  'ack.missed': AckStep & { owed: Ack['owed'] };
}

export function debtorOf(ask: Ask, { owed }: Ack): Member {
  return owed === 'restatement' ? ask.to : ask.from;
}

/** A turn has begun with this wake. */
export function showAsk({ ask, member }: Wake): void {
  if (ask?.to === member) ask.shown = true;
  if (ask?.ack && debtorOf(ask, ask.ack) === member) ask.ack.shown = true;
}

/** Keeps what an ended turn gave to the asks that it was shown. */
export function collectAnswers(turn: Turn, outcome: TurnOutcome, closing: Post | undefined, reason?: string): void {
  for (const ask of turn.chain.asks) {
    if (ask.to !== turn.member || !ask.shown || ask.ackOnly) continue;
    if (closing) ask.answers.push(closing);
    ask.lastPost = turn.posts.at(-1) ?? ask.lastPost;
    if (outcome !== 'silent') ask.failure = reason;
  }
}

function askOf(team: Team, id: Seq): Ask {
  return known(team.asks.get(id), 'ask');
}

function owe(owed: Ack['owed']): Ack {
  return { owed, shown: false, reminders: 0 };
}

export const evolveAsks: Evolvers<Team, AskEvents> = {
  'ask.opened'(team, data, event) {
    const chain = chainOf(team, event);
    const wake = wakeOf(chain, event.cause);
    const from = memberOf(team, data.from);
    wake.ask = {
      id: event.seq,
      chain,
      message: known(chain.last, 'message').id,
      from,
      to: wake.member,
      depth: data.ack_only ? 1 : known(from.turns.get(chain.thread), 'turn').depth,
      recipientDepth: wake.depth,
      required: data.response_required ?? false,
      ackOnly: data.ack_only ?? false,
      shown: false,
      answers: [],
      lastPost: undefined,
      failure: undefined,
      ack: data.ack_required ? owe('restatement') : undefined,
    };
    chain.asks.add(wake.ask);
    team.asks.set(event.seq, wake.ask);
  },
  'ask.closed'(team, data) {
    const ask = askOf(team, data.ask);
    if (data.outcome === 'cancelled') noteStop(ask.chain, ask.from, data.reason);
    ask.chain.asks.delete(ask);
    team.asks.delete(ask.id);
  },
  'ack.sent'(team, { ask }) {
    askOf(team, ask).ack = owe('verification');
  },
  'ack.verified'(team, { ask, correction }) {
    askOf(team, ask).ack = correction === undefined ? undefined : owe('restatement');
  },
  'ack.reminded'(team, { ask }) {
    const ack = known(askOf(team, ask).ack, 'ACK');
    ack.shown = false;
    ack.reminders++;
  },
  'ack.missed'(team, { ask }) {
    askOf(team, ask).ack = undefined;
  },
};
