import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import type { Gate } from '../approvals/events.js';
import { collectAnswers, showAsk } from '../asks/events.js';
import type { Call, Step } from '../calls/events.js';
import { chainOf, type Chain } from '../chains/events.js';
import type { Post } from '../chat/events.js';
import { clearDeadline, setDeadline, type Deadline } from '../deadlines.js';
import { memberOf } from '../roster/members.js';
import { placeOf } from '../sorted.js';
import type { TaskLine } from '../tasks/tasks.js';
import type { Member, Team } from '../team.js';
import { closeWake, wakeOf } from '../wakes/events.js';

export type TurnOutcome = 'answered' | 'silent' | 'failed' | 'stopped' | 'bounded';

/** What a turn waits for when it has no call out. A `parked` one waits for a resume or a free conversation. */
export type Hold = 'gate' | 'parked' | 'retry' | 'budget';

export interface Turn {
  id: Seq;
  member: Member;
  chain: Chain;
  depth: number;
  wakes: Seq[];
  /** The events that this turn has added to its transcript. */
  entries: Seq[];
  posts: Post[];
  /** The IDs of the members that it has woken or deferred. */
  asked: Set<Seq>;
  steps: number;
  step: Step | undefined;
  call: Call | undefined;
  /** The lease of the program that serves a remote member's turn. */
  holder: Seq | undefined;
  gate: Gate | undefined;
  hold: Hold | undefined;
  /** The event that last made it wait, from which it goes on. */
  heldBy: Seq;
  deadline: Deadline | undefined;
  /** Failed calls since the last answer. */
  retries: number;
  /** Calls lost to a restart since the last progress. */
  restarts: number;
  /** Closing texts that were sent back, since the last tool call. */
  corrections: number;
  /** Compactions since the last answer. */
  compactions: number;
  mustCompact: boolean;
  onFallback: boolean;
  scripted: boolean;
  /** The worst case of the next call in tokens, once the agent has measured it. */
  needs: number;
  unpaidSince: Instant | undefined;
}

export interface TurnEvents {
  /** `notes` are the `memory.written` events of the agent's current notes. */
  'turn.started': {
    agent: string;
    thread: string;
    depth: number;
    wakes: Seq[];
    notes?: Seq[];
    tasks?: TaskLine[];
    gives_output?: true;
  };
  /** `borrowing`: no budget is in its way, and it waits for the account to lend. That is usually a moment. */
  'turn.held': { turn: Seq; reason: Exclude<Hold, 'gate'>; until?: Instant; borrowing?: true };
  'turn.resumed': { turn: Seq };
  /** The closing text was not posted, and the model is told why. */
  'turn.corrected': { turn: Seq; text: string };
  'turn.ended': {
    turn: Seq;
    agent: string;
    thread: string;
    outcome: TurnOutcome;
    entries: Seq[];
    closing?: Seq;
    reason?: string;
  };
}

export function turnOf(team: Team, id: Seq): Turn {
  return known(team.turns.get(id), 'turn');
}

function takesASeat(hold: Hold | undefined): number {
  return hold === 'gate' || hold === 'parked' ? 0 : 1;
}

function byNeed(a: Turn, b: Turn): number {
  return a.needs - b.needs || a.id - b.id;
}

export function setHold(team: Team, turn: Turn, hold: Hold | undefined): void {
  if (turn.hold === hold) return;
  const { member } = turn;
  const { waiting } = team.budget;
  member.working += takesASeat(hold) - takesASeat(turn.hold);
  member.parked.delete(turn);
  if (turn.hold === 'budget') waiting.splice(placeOf(waiting, turn, byNeed), 1);
  if (hold === 'parked') member.parked.add(turn);
  if (hold === 'budget') waiting.splice(placeOf(waiting, turn, byNeed), 0, turn);
  turn.hold = hold;
}

export const evolveTurns: Evolvers<Team, TurnEvents> = {
  'turn.started'(team, data, event) {
    const [member, chain] = [memberOf(team, data.agent), chainOf(team, event)];
    const turn: Turn = {
      id: event.seq,
      member,
      chain,
      depth: data.depth,
      wakes: data.wakes,
      entries: [event.seq],
      posts: [],
      asked: new Set(),
      steps: 0,
      step: undefined,
      call: undefined,
      holder: undefined,
      gate: undefined,
      hold: undefined,
      heldBy: event.seq,
      deadline: undefined,
      retries: 0,
      restarts: 0,
      corrections: 0,
      compactions: 0,
      mustCompact: team.bots.compacting.has(chain.id),
      onFallback: false,
      scripted: false,
      needs: 0,
      unpaidSince: undefined,
    };
    const wakes = data.wakes.map((id) => wakeOf(chain, id));
    for (const wake of wakes) {
      closeWake(team, wake);
      showAsk(wake);
    }
    if (!wakes.some((wake) => wake.direct)) chain.counted++;
    chain.usage.turns++;
    chain.turns.add(turn);
    team.turns.set(turn.id, turn);
    member.turns.set(chain.thread, turn);
    member.ready.delete(chain.thread);
    member.working++;
  },
  'turn.held'(team, { turn: id, reason, until }, { seq, time }) {
    const turn = turnOf(team, id);
    setHold(team, turn, reason);
    turn.heldBy = seq;
    if (reason === 'budget') turn.unpaidSince ??= time;
    if (until !== undefined) setDeadline(team, turn, { at: until, id: seq, turn });
  },
  'turn.resumed'(team, { turn: id }) {
    const turn = turnOf(team, id);
    clearDeadline(team, turn);
    setHold(team, turn, undefined);
  },
  'turn.corrected'(team, { turn: id }, { seq }) {
    const turn = turnOf(team, id);
    turn.entries.push(seq);
    turn.corrections++;
  },
  'turn.ended'(team, { turn: id, outcome, closing, reason }) {
    const turn = turnOf(team, id);
    const { member, chain } = turn;
    const post = turn.posts.find((candidate) => candidate.id === closing);
    collectAnswers(turn, outcome, post, reason);
    if (member === chain.first) {
      chain.firstEnding = { outcome, reason };
      // Models often give the result by tool and then close in silence.
      const lastWord = post ?? turn.posts.at(-1);
      if (lastWord?.woke.length === 0) chain.conclusion = lastWord;
    }
    clearDeadline(team, turn);
    setHold(team, turn, undefined);
    chain.turns.delete(turn);
    team.turns.delete(id);
    member.turns.delete(chain.thread);
    member.working--;
    member.turnsEnded++;
    if (member.queue.has(chain.thread)) member.ready.add(chain.thread);
  },
};
