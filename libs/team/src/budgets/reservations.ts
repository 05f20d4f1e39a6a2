import { markKey } from '../attention/events.js';
import type { TeamEvent } from '../events.js';
import { DAY } from '../roster/limits.js';
import type { Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { dayOf, isBeyondBudget, spentToday } from './ledger.js';

/**
 * The rules do not hold transcripts, so they cannot know a request's worst case. They reserve this much, which covers
 * most calls; the agent measures the request, and asks for more instead of making a call that it does not cover.
 */
const USUAL_RESERVATION = 64_000;

export function modelOf({ settings }: Team, { member: { profile }, onFallback }: Turn): string | undefined {
  return (onFallback ? (profile.fallback ?? settings.fallback) : undefined) ?? profile.model ?? settings.model;
}

/** The tokens to reserve for the turn's next call, or undefined if the budget cannot cover it now. */
export function reservation(d: TeamDecision, turn: Turn): number | undefined {
  const team = d.state;
  if (turn.member.profile.remote || modelOf(team, turn) === 'scripted') return 0;
  const left = team.settings.daily_tokens - spentToday(team, d.now) - team.budget.reserved;
  // With nothing left the agent is still asked: the account's default model may be one that costs nothing.
  if (turn.needs === 0) return Math.max(0, Math.min(USUAL_RESERVATION, left));
  return turn.needs <= left ? turn.needs : undefined;
}

/** Holds a turn that cannot be paid for, until a call gives back what it did not use or a new day begins. */
export function waitForBudget(d: TeamDecision, turn: Turn): void {
  const midnight = (dayOf(d.now) + 1) * DAY;
  const until = Math.min(midnight, (turn.unpaidSince ?? d.now) + d.state.settings.limits.budget_timeout);
  d.emit('turn.held', { turn: turn.id, reason: 'budget', until }, turn.chain.id);
}

export function hasWaitedInVain(d: TeamDecision, turn: Turn): boolean {
  const waited = d.now - (turn.unpaidSince ?? d.now);
  return waited >= d.state.settings.limits.budget_timeout && reservation(d, turn) === undefined;
}

/** Keeps *needs you* set for as long as a turn waits that even the end of all running calls would not pay for. */
export function reviewBudgetMark(d: TeamDecision): void {
  const team = d.state;
  const marked = team.needsYou.has(markKey(undefined));
  const turn = team.budget.waiting.at(-1);
  if (!turn || !isBeyondBudget(team, turn)) return void (marked && d.emit('attention.cleared', {}));
  // A mark that a person dismissed comes back only with news.
  if (marked || !d.events.some(tightensBudget)) return;
  const text =
    `${turn.member.name} needs up to ${turn.needs} tokens, and ${spentToday(team, d.now)} of today's ` +
    `${team.settings.daily_tokens} are spent. Raise budget.daily_tokens in the team file, or wait until midnight UTC.`;
  d.emit('attention.requested', { reason: 'budget', text }, turn.chain.id, turn.heldBy);
}

function tightensBudget(event: TeamEvent): boolean {
  if (event.type === 'turn.held') return event.data.reason === 'budget';
  return event.type === 'model.answered' || event.type === 'usage.assumed' || event.type === 'team.configured';
}
