import type { JsonObject } from '#lib/json';
import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { clearDeadline, setDeadline } from '../deadlines.js';
import type { Team } from '../team.js';
import { setHold, turnOf, type Turn } from '../turns/events.js';

export interface Gate {
  id: Seq;
  turn: Turn;
  tool: string;
  arguments: JsonObject;
  until: Instant;
}

export interface Verdict {
  decision: 'allow' | 'deny';
  reason?: string;
  /** The arguments as the person edited them. */
  arguments?: JsonObject;
  /** Allowed for good: a service's tool in all of the account's teams, an MCP server's in this one. */
  always?: boolean;
}

export interface ApprovalInputs {
  'approval.answered': Verdict & { approval: Seq };
}

export interface ApprovalEvents extends ApprovalInputs {
  /** A call waits at a gate. This event's `seq` is the approval's ID, and at `until` it counts as denied. */
  'approval.requested': {
    turn: Seq;
    agent: string;
    thread: string;
    tool: string;
    arguments: JsonObject;
    until: Instant;
    warning?: string;
  };
  'approval.decided': Verdict & { approval: Seq; by: string };
}

export const evolveApprovals: Evolvers<Team, ApprovalEvents> = {
  'approval.answered': () => undefined,
  'approval.requested'(team, data, { seq: id }) {
    const turn = turnOf(team, data.turn);
    turn.gate = { id, turn, tool: data.tool, arguments: data.arguments, until: data.until };
    team.gates.set(id, turn.gate);
    setHold(team, turn, 'gate');
    setDeadline(team, turn, { at: data.until, id, turn });
  },
  'approval.decided'(team, verdict, { seq }) {
    const { turn } = known(team.gates.get(verdict.approval), 'approval');
    team.gates.delete(verdict.approval);
    turn.gate = undefined;
    turn.heldBy = seq;
    known(turn.step, 'step').verdict = verdict;
    clearDeadline(team, turn);
    setHold(team, turn, 'parked');
  },
};
