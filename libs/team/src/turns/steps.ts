import type { Seq } from '#lib/rules';
import { modelOf, reservation, waitForBudget } from '../budgets/reservations.js';
import type { Step } from '../calls/events.js';
import { runTools } from '../calls/tool-calls.js';
import type { TeamDecision } from '../team.js';
import { endTurn } from './ending.js';
import type { Turn } from './events.js';

/** How often the same thing may go wrong in a row before the turn fails. */
export const PATIENCE = 3;

export function resume(d: TeamDecision, turn: Turn, cause = turn.heldBy): void {
  goOn(d, turn, d.emit('turn.resumed', { turn: turn.id }, turn.chain.id, cause));
}

/** Takes the turn's next step as a consequence of an event other than the input. */
export function goOn(d: TeamDecision, turn: Turn, cause: Seq): void {
  d.because(cause, () => takeStep(d, turn));
}

/** Moves a turn that has no call out as far as it goes: to its next call, to a wait, or to its end. */
export function takeStep(d: TeamDecision, turn: Turn): void {
  const team = d.state;
  const { step } = turn;
  if (step) {
    if (runTools(d, turn, step) === 'waiting') return;
    for (const { count, tool, result } of step.failures.values()) {
      if (count < PATIENCE) continue;
      return endTurn(d, turn, 'failed', { reason: `The same call to ${tool} failed ${count} times: ${result}` });
    }
    if (step.endsTurn && wentWell(turn, step)) return endTurn(d, turn, 'answered', {});
  }
  const { steps, model_timeout } = team.settings.limits;
  if (turn.steps >= steps) return endTurn(d, turn, 'bounded', { reason: `It reached the limit of ${steps} steps.` });
  if (team.paused || turn.member.paused) {
    d.emit('turn.held', { turn: turn.id, reason: 'parked' }, turn.chain.id);
    return;
  }
  const reserved = reservation(team, turn);
  if (reserved === undefined) return waitForBudget(d, turn);
  const call = {
    turn: turn.id,
    kind: turn.member.profile.remote ? 'remote' : turn.mustCompact ? 'compaction' : 'model',
    model: modelOf(team, turn),
    attempt: turn.retries + turn.restarts + 1,
    reserved: reserved.tokens,
    cost: reserved.cost || undefined,
    until: d.now + model_timeout,
  } as const;
  d.emit('call.started', call, turn.chain.id);
}

/** Whether the model has nothing to learn from the step: every call succeeded, and every mention wakes. */
function wentWell({ posts }: Turn, { failed, answer }: Step): boolean {
  return !failed && posts.every((post) => post.id < answer || post.missed.length === 0);
}

/** Sends a closing text back to the model with what is wrong with it. People are given `reason` if that does not help. */
export function correct(
  d: TeamDecision,
  turn: Turn,
  problem: string,
  reason = `Its closing text was refused ${PATIENCE} times: ${problem}`,
): void {
  if (turn.corrections + 1 >= PATIENCE) return endTurn(d, turn, 'failed', { reason });
  goOn(d, turn, d.emit('turn.corrected', { turn: turn.id, text: problem }, turn.chain.id));
}
