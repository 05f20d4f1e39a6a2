import type { Json, JsonObject } from '#lib/json';
import { known, type Evolvers, type Seq } from '#lib/rules';
import type { Ask } from '../asks/events.js';
import type { Post } from '../chat/events.js';
import type { Member, Metadata, Team } from '../team.js';
import type { Turn, TurnOutcome } from '../turns/events.js';
import type { Wake } from '../wakes/events.js';

export type ChainEnding = 'settled' | 'failed' | 'bounded' | 'stopped';

export interface ChainUsage {
  turns: number;
  model_calls: number;
  /** Input that was not read from the provider's cache. */
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  /** In millionths of a dollar. */
  cost: number;
  unpriced_calls: number;
  scripted_calls: number;
}

/** Something awaited that is no turn, wake or ask. It keeps the chain open, and so must have a deadline. */
export interface ChainHold {
  /** For the list of what was cancelled, such as "the delivery to news/editor". */
  what: string;
  /** Whose answer to an ask waits for it. */
  member?: Member;
  /** Only a person can end the wait. */
  forPerson?: boolean;
}

export interface Chain {
  id: Seq;
  thread: string;
  metadata: Metadata | undefined;
  outputSchema: JsonObject | undefined;
  traceparent: string | undefined;
  /** The agent that the person woke first. The result is its to give. */
  first: Member | undefined;
  /** How the first agent's latest work ended. */
  firstEnding: { outcome: TurnOutcome; reason: string | undefined } | undefined;
  /** The first agent's latest last word in a turn that woke nobody by a mention. */
  conclusion: Post | undefined;
  last: Post | undefined;
  /** The JSON that passed the output schema. */
  output: { value: Json } | undefined;
  askedForOutput: boolean;
  /** Turns that count against the limit. */
  counted: number;
  /** In place of the team's `chain_turns`. */
  turnLimit: number | undefined;
  /** By the event that put each on. A capability's evolvers put them on and take them off. */
  holds: Map<Seq, ChainHold>;
  wakes: Set<Wake>;
  turns: Set<Turn>;
  asks: Set<Ask>;
  /** Which version of a state key an agent was shown and when, by agent ID and key. */
  seen: Map<string, { version: number; seq: Seq }>;
  usage: ChainUsage;
}

export interface ChainInputs {
  'chain_stop.requested': { chain: Seq };
}

export interface ChainEvents extends ChainInputs {
  'chain.started': {
    thread: string;
    metadata?: Metadata;
    output_schema?: JsonObject;
    traceparent?: string;
    turn_limit?: number;
    /** The chain whose delivery or room it serves. Its usage counts there too. No `team` means this one. */
    branch_of?: { team?: string; chain: Seq };
  };
  'output.accepted': { value: Json };
  'chain.ended': { status: ChainEnding; result: Json; reason?: string; cancelled?: string[]; usage: ChainUsage };
}

export function chainOf(team: Team, event: { chain: Seq | null }): Chain {
  return known(team.chains.get(event.chain ?? 0), 'chain');
}

export function turnLimitOf(team: Team, chain: Chain): number {
  return chain.turnLimit ?? team.settings.limits.chain_turns;
}

/** A member's open work was cancelled. If the result was its to give, the chain ends as stopped. */
export function noteStop(chain: Chain, member: Member, reason: string | undefined): void {
  if (member === chain.first) chain.firstEnding = { outcome: 'stopped', reason };
}

export const evolveChains: Evolvers<Team, ChainEvents> = {
  'chain_stop.requested': () => undefined,
  'chain.started'(team, data, { seq }) {
    team.chains.set(seq, {
      id: seq,
      thread: data.thread,
      metadata: data.metadata,
      outputSchema: data.output_schema,
      traceparent: data.traceparent,
      first: undefined,
      firstEnding: undefined,
      conclusion: undefined,
      last: undefined,
      output: undefined,
      askedForOutput: false,
      counted: 0,
      turnLimit: data.turn_limit,
      holds: new Map(),
      wakes: new Set(),
      turns: new Set(),
      asks: new Set(),
      seen: new Map(),
      usage: {
        turns: 0,
        model_calls: 0,
        input_tokens: 0,
        cached_tokens: 0,
        output_tokens: 0,
        cost: 0,
        unpriced_calls: 0,
        scripted_calls: 0,
      },
    });
  },
  'output.accepted'(team, output, event) {
    chainOf(team, event).output = output;
  },
  'chain.ended'(team, _, event) {
    const chain = chainOf(team, event);
    for (const ask of chain.asks) team.asks.delete(ask.id);
    team.chains.delete(chain.id);
  },
};
