import { known } from '#lib/rules';
import { isOffer } from '../remote/events.js';
import type { TeamDecision } from '../team.js';
import { endTurn } from '../turns/ending.js';
import type { Turn } from '../turns/events.js';
import { goOn, PATIENCE, takeStep } from '../turns/steps.js';
import { abandonCall, mayHaveActed, unknownOutcome } from './abandon.js';
import { assumeUsage } from './charges.js';
import type { CallInputs } from './events.js';
import { acceptResult } from './results.js';
import { finishTool } from './tool-calls.js';

const FIRST_BACKOFF = 1000;
const LONGEST_BACKOFF = 60_000;
const LONGEST_RETRY_AFTER = 3_600_000;

export function takeFailure(d: TeamDecision, failure: CallInputs['call.failed']): void {
  const { kind, message, model, tokens, retry_after } = failure;
  const { turn, call } = acceptResult(d, failure, 'model');
  if (kind === 'under_reserved') return takeStep(d, turn);
  if (tokens) assumeUsage(d, turn, call, { model, tokens });
  if (kind === 'fatal') return endTurn(d, turn, 'failed', { reason: message });
  if (kind === 'retryable') return retry(d, turn, message, retry_after);
  // Each further attempt at a summary is given less of the transcript.
  if (call.kind === 'compaction' ? turn.retries < PATIENCE : turn.compactions === 0) return takeStep(d, turn);
  const advice = "Send less at once, or raise the provider's context_window if the model has a larger one.";
  endTurn(d, turn, 'failed', { reason: `The request does not fit the model, even as a summary. ${message} ${advice}` });
}

function retry(d: TeamDecision, turn: Turn, message: string, retryAfter = 0): void {
  const { limits, fallback } = d.state.settings;
  if (turn.retries <= limits.retries) {
    const backoff = Math.min(FIRST_BACKOFF * 2 ** (turn.retries - 1), LONGEST_BACKOFF);
    // The rules have no randomness, but the clock's last digits spread retries well enough.
    const spread = Math.floor((backoff * (d.now % 100)) / 400);
    const until = d.now + Math.max(backoff + spread, Math.min(retryAfter, LONGEST_RETRY_AFTER));
    d.emit('turn.held', { turn: turn.id, reason: 'retry', until }, turn.chain.id);
    return;
  }
  const model = turn.member.profile.fallback ?? fallback;
  if (model === undefined || turn.onFallback) {
    const times = turn.retries > 1 ? ` ${turn.retries} times` : '';
    return endTurn(d, turn, 'failed', { reason: `The model failed${times}. ${message}` });
  }
  goOn(d, turn, d.emit('fallback.chosen', { turn: turn.id, model }, turn.chain.id));
}

export function timeOut(d: TeamDecision, turn: Turn): void {
  const { kind } = known(turn.call, 'call');
  const uncertain = mayHaveActed(turn);
  abandonCall(d, turn, 'timeout');
  if (kind !== 'tool') return retry(d, turn, 'It did not answer in time.');
  const result = 'It ran out of time and was aborted.';
  finishTool(d, turn, uncertain ? unknownOutcome(result) : { status: 'error', result });
  takeStep(d, turn);
}

/** Starts again every call that is safe to repeat. The model hears of the others. */
export function recoverCalls(d: TeamDecision): void {
  for (const turn of [...d.state.turns.values()]) {
    if (turn.call && !isOffer(turn.call)) d.because(turn.call.id, () => recoverCall(d, turn));
  }
}

function recoverCall(d: TeamDecision, turn: Turn): void {
  const uncertain = mayHaveActed(turn);
  const abandoned = abandonCall(d, turn, turn.call?.unmade ? 'unmade' : 'lost');
  d.because(abandoned, () => {
    if (uncertain) finishTool(d, turn, unknownOutcome('The server restarted while it ran.'));
    if (turn.restarts < PATIENCE) takeStep(d, turn);
    else endTurn(d, turn, 'failed', { reason: `It was restarted ${PATIENCE} times without progress.` });
  });
}
