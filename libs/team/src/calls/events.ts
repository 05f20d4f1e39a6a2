import { canonicalJson, excerpt, type Json, type JsonObject } from '#lib/json';
import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import type { Verdict } from '../approvals/events.js';
import { hold, spend } from '../budgets/ledger.js';
import type { Rate } from '../budgets/rates.js';
import { clearDeadline, setDeadline } from '../deadlines.js';
import type { Attachment } from '../equipment/workbench.js';
import { leaseEnd } from '../remote/events.js';
import { memberOf } from '../roster/members.js';
import type { TaskLine } from '../tasks/tasks.js';
import type { Team } from '../team.js';
import { turnOf, type Turn } from '../turns/events.js';

/** What the rules need to know about a tool that runs outside them. */
export interface OutsideTraits {
  toolset: string;
  timeout: number;
  /** Safe to run again when its outcome is unknown. */
  repeatable?: boolean;
  /** Waits for a person unless the agent's `approve` list says so anyway. */
  gated?: boolean;
  /** Another program carries it out. This is the version of its definition. */
  service?: Seq;
  /** It is an MCP server's. This is the version of its definition, which a person can allow for good. */
  version?: Seq;
  /** For each call, in millionths of a dollar. */
  price?: number;
  /** The call is a web search by the agent's provider, for which so many tokens are reserved. */
  search?: { model: string; tokens: number; rate?: Rate };
  /** Set with a price, if the account has a balance to pay it from. */
  prepaid?: true;
}

/** `provider` is whatever the provider needs back with this part, such as a signature. */
export type AnswerPart = { provider?: JsonObject } & (
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'tool'; id: string; name: string; arguments: JsonObject; outside?: OutsideTraits; problem?: string }
);

export type ToolCall = Extract<AnswerPart, { type: 'tool' }>;

/** `input` leaves out what was read from the provider's cache. */
export interface Usage {
  input: number;
  cached: number;
  output: number;
}

export interface Call {
  /** Each attempt has its own ID, so the result of an earlier one is refused. */
  id: Seq;
  kind: 'model' | 'compaction' | 'tool' | 'remote' | 'service';
  until: Instant;
  /** For `remote` and `service`: set once a program has taken it. */
  lease: Seq | undefined;
  model: string | undefined;
  /** The tokens that are reserved for it, and the most that it can cost. */
  reserved: number;
  cost: number;
  /** What its model was taken to cost. */
  rate: Rate | undefined;
  /** It is paid from the account's balance. */
  prepaid: boolean;
  /** It waits for one of its provider's slots, or a host that shut down in good order said that it never made it. */
  unmade: boolean;
}

/** An answer's tool calls, and how far they have got. */
export interface Step {
  answer: Seq;
  calls: ToolCall[];
  next: number;
  /** The person's decision on the call that is next. */
  verdict: Verdict | undefined;
  /** An outside or gated call has failed, so what follows it is skipped. */
  blocked: boolean;
  failed: boolean;
  endsTurn: boolean;
  failures: Map<string, Failure>;
  earlierFailures: Map<string, Failure> | undefined;
}

interface Failure {
  count: number;
  tool: string;
  result: string;
}

interface OfCall {
  turn: Seq;
  call: Seq;
  /** Given by the program that holds the call. */
  lease?: Seq;
}

interface Charge {
  turn: Seq;
  agent: string;
  prepaid?: true;
}

/** What a provider's search has used. `cost` is left out if the model has no price. */
export interface SearchBill {
  usage: Usage;
  cost?: number;
}

export type CallFailure = 'retryable' | 'fatal' | 'context_full' | 'under_reserved';

export interface CallInputs {
  /** `request` is the running digest of what was sent. `cost` is in millionths of a dollar, if the model has a price. */
  'model.answered': OfCall & {
    agent: string;
    model: string;
    parts: AnswerPart[];
    usage: Usage;
    cost?: number;
    request: string;
    /** For a summary: how many bytes of the transcript the model was given at most. */
    record_bytes?: number;
    cut_off?: true;
    scripted?: true;
  };
  'call.failed': OfCall & {
    kind: CallFailure;
    message: string;
    model?: string;
    retry_after?: number;
    /** What the call needs if it was under-reserved, and otherwise what it may have spent. */
    tokens?: number;
    /** If it was under-reserved: what the model costs, and whether the account has a balance. */
    rate?: Rate;
    prepaid?: true;
  };
  'tool.returned': OfCall & {
    status: 'ok' | 'error' | 'unknown';
    result: string;
    attachments?: Attachment[];
    bill?: SearchBill;
  };
  /** The host that was making the open calls is gone. */
  'calls.lost': Record<string, never>;
  'calls.returned': { turns: Seq[] };
  'prompt.changed': { agent: string; blobs: string[] };
}

export interface CallEvents extends CallInputs {
  'call.started': {
    turn: Seq;
    kind: Call['kind'];
    attempt: number;
    until: Instant;
    model?: string;
    /** A tool's call says which tool, and for whom. */
    tool?: string;
    agent?: string;
    thread?: string;
    reserved?: number;
    cost?: number;
  };
  'call.abandoned': OfCall & { kind: Call['kind']; reason: 'stopped' | 'timeout' | 'lost' | 'unmade' };
  /** What a call without an answer may have spent. */
  'usage.assumed': Charge & { model?: string; tokens: number; cost?: number };
  'tool.charged': Charge & { tool: string; cost: number; usage?: Usage; unpriced?: true };
  'fallback.chosen': { turn: Seq; model: string };
  /** Without `result`, the result is that of the `tool.returned` that caused this. */
  'tool.finished': {
    turn: Seq;
    tool: string;
    status: 'ok' | 'error' | 'unknown' | 'denied' | 'skipped';
    result?: string;
    edited?: JsonObject;
    /** The rest of the step may count on this call, so it is skipped. */
    blocks?: true;
    ends_turn?: true;
  };
  /** The transcript now begins with the answer that caused this, and with these facts from the team's state. */
  'transcript.compacted': {
    turn: Seq;
    agent: string;
    thread: string;
    tasks?: TaskLine[];
    owes: Debt[];
    awaits: Debt[];
    notes: Seq[];
  };
}

/** An open ask, seen from one of its sides. */
export interface Debt {
  agent: string;
  message: Seq;
}

export function signatureOf(name: string, args: Json): string {
  return name + canonicalJson(args);
}

const MOST_UNCERTAIN = 1000;

function noteCertainty({ uncertain }: Team, status: CallEvents['tool.finished']['status'], signature: string): void {
  if (status === 'ok') uncertain.delete(signature);
  if (status === 'unknown') uncertain.add(signature);
  if (uncertain.size > MOST_UNCERTAIN) uncertain.delete(uncertain.values().next().value as string);
}

function addTokens({ chain: { usage: total } }: Turn, { input, cached, output }: Usage): void {
  total.input_tokens += input;
  total.cached_tokens += cached;
  total.output_tokens += output;
}

function closeCall(team: Team, id: Seq): { turn: Turn; call: Call } {
  const turn = turnOf(team, id);
  const call = known(turn.call, 'call');
  hold(team, turn.member, call, -1);
  turn.call = undefined;
  clearDeadline(team, turn);
  return { turn, call };
}

export const evolveCalls: Evolvers<Team, CallEvents> = {
  'calls.lost': () => undefined,
  'calls.returned'(team, { turns }) {
    for (const id of turns) known(turnOf(team, id).call, 'call').unmade = true;
  },
  'prompt.changed'(team, { agent, blobs }) {
    memberOf(team, agent).front = blobs;
  },
  'call.started'(team, { turn: id, kind, model, until, reserved = 0, cost = 0 }, { seq, time }) {
    const turn = turnOf(team, id);
    const lease = kind === 'remote' ? turn.holder : undefined;
    const { rates, loan } = team.budget;
    const rate = kind === 'tool' ? turn.step?.calls[turn.step.next]?.outside?.search?.rate : rates.get(model);
    const { prepaid } = loan;
    turn.call = { id: seq, kind, until, lease, model, reserved, cost, rate, prepaid, unmade: false };
    hold(team, turn.member, turn.call, 1);
    if (kind === 'tool' || kind === 'service') turn.unpaidSince = undefined;
    setDeadline(team, turn, { at: lease === undefined ? until : leaseEnd(time, turn.call), id: seq, turn });
  },
  'model.answered'(team, { turn: id, parts, usage, cost, scripted }, { seq }) {
    const { turn, call } = closeCall(team, id);
    const total = turn.chain.usage;
    if (call.kind !== 'remote') total.model_calls++;
    addTokens(turn, usage);
    if (scripted) total.scripted_calls++;
    else if (cost === undefined) total.unpriced_calls++;
    if (!scripted) spend(team, turn, { tokens: usage.input + usage.output, cost: cost ?? 0 }, call.prepaid);
    turn.retries = turn.restarts = turn.needs = 0;
    turn.unpaidSince = undefined;
    if (call.kind === 'compaction') return;

    const calls = parts.filter((part) => part.type === 'tool');
    if (calls.some(({ outside }) => outside?.prepaid)) team.budget.loan.prepaid = true;
    turn.entries.push(seq);
    turn.steps++;
    turn.compactions = 0;
    turn.scripted = scripted ?? false;
    if (calls.length > 0) turn.corrections = 0;
    turn.step = {
      answer: seq,
      calls,
      next: 0,
      verdict: undefined,
      blocked: false,
      failed: false,
      endsTurn: false,
      failures: new Map(),
      earlierFailures: turn.step?.failures,
    };
  },
  'call.failed'(team, { turn: id, kind, tokens = 0, rate, prepaid }) {
    const { turn, call } = closeCall(team, id);
    if (kind === 'under_reserved') {
      const { rates, loan } = team.budget;
      turn.needs = tokens;
      if (rate) rates.set(call.model, rate);
      else rates.delete(call.model);
      // Only the account's own letter says that a balance has been lifted.
      if (prepaid) loan.prepaid = true;
    } else if (kind !== 'context_full' || call.kind === 'compaction') turn.retries++;
    else turn.mustCompact = true;
    if (kind === 'context_full') turn.needs = 0;
  },
  'call.abandoned'(team, { turn: id, kind, reason }) {
    const { turn } = closeCall(team, id);
    if (kind === 'remote') turn.holder = undefined;
    if (reason === 'lost') turn.restarts++;
    if (reason === 'timeout') turn.retries++;
  },
  'usage.assumed'(team, { turn, tokens, cost = 0, prepaid }) {
    spend(team, turnOf(team, turn), { tokens, cost }, prepaid);
  },
  'tool.charged'(team, { turn: id, cost, usage, unpriced, prepaid }) {
    const turn = turnOf(team, id);
    if (usage) addTokens(turn, usage);
    if (unpriced) turn.chain.usage.unpriced_calls++;
    spend(team, turn, { tokens: usage ? usage.input + usage.output : 0, cost }, prepaid);
  },
  'fallback.chosen'(team, { turn: id }) {
    Object.assign(turnOf(team, id), { onFallback: true, retries: 0, needs: 0 });
  },
  'tool.returned'(team, { turn: id }) {
    closeCall(team, id);
  },
  'tool.finished'(team, { turn: id, tool, status, result = '', ends_turn, blocks }, { seq }) {
    const turn = turnOf(team, id);
    const step = known(turn.step, 'step');
    const call = known(step.calls[step.next++], 'tool call');
    const { verdict } = step;
    step.verdict = undefined;
    turn.entries.push(seq);
    if (call.outside) {
      turn.retries = turn.restarts = 0;
      noteCertainty(team, status, signatureOf(tool, verdict?.arguments ?? call.arguments));
    }
    if (ends_turn) step.endsTurn = true;
    if (status === 'ok') return;
    step.failed = true;
    if (blocks) step.blocked = true;
    if (status === 'skipped') return;
    const signature = signatureOf(tool, call.arguments);
    const count = (step.earlierFailures?.get(signature)?.count ?? 0) + 1;
    step.failures.set(signature, { count, tool, result: excerpt(result, 500) });
  },
  'transcript.compacted'(team, { turn: id }, { seq }) {
    const turn = turnOf(team, id);
    turn.entries.push(seq);
    turn.mustCompact = false;
    turn.compactions++;
  },
};
