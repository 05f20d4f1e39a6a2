import { DEFAULT_DAILY_TOKENS, MINUTE } from '../roster/limits.js';

export const MISSION_KINDS = ['code', 'research', 'document', 'creative', 'marketing'] as const;
export type Kind = (typeof MISSION_KINDS)[number];

export const MISSION_MODES = ['fanout', 'light', 'full', 'mediated'] as const;
export type Mode = (typeof MISSION_MODES)[number];

export const MISSION_PHASES = [
  ...(['context', 'triage', 'plan', 'baseline', 'revision', 'kickoff', 'work', 'gate'] as const),
  ...(['integration', 'debrief', 'shutdown', 'delivery', 'ended'] as const),
];
export type Phase = (typeof MISSION_PHASES)[number];

export const MISSION_ENDINGS = ['done', 'partial', 'failed', 'stopped'] as const;
export type Ending = (typeof MISSION_ENDINGS)[number];

/** Where a task stands in the protocol. `held` waits for the lead's replan. */
export const MISSION_STAGES = [
  ...(['waiting', 'reserved', 'offered', 'working', 'submitted', 'merging', 'review'] as const),
  ...(['held', 'verified', 'dropped'] as const),
];
export type Stage = (typeof MISSION_STAGES)[number];

export const MISSION_VERDICTS = ['OK', 'DRIFT', 'BLOCKED'] as const;
export type VerdictName = (typeof MISSION_VERDICTS)[number];

export const FLAG_KINDS = ['FLAG-UNCERTAIN', 'DISSENT', 'RISK'] as const;
export type FlagKind = (typeof FLAG_KINDS)[number];

/** How often a contributor's work is checked again. A `DRIFT` moves it one to the right. */
export const TRUST_LEVELS = ['once', 'on_change', 'each_round'] as const;
export type Trust = (typeof TRUST_LEVELS)[number];

export const LEAD = 'lead';
export const MONITOR = 'monitor';

/** What the set-up is called among the commands. */
export const SETUP = 'setup';

/** Durations are in milliseconds, and `cost` is in millionths of a dollar. */
export interface MissionLimits {
  turns: number;
  time: number;
  cost?: number;
  /** As for any team. */
  daily_tokens: number;
  stall_check: number;
  shutdown: number;
  command: number;
}

export const DEFAULT_MISSION_LIMITS: MissionLimits = {
  turns: 300,
  time: 240 * MINUTE,
  daily_tokens: DEFAULT_DAILY_TOKENS,
  stall_check: 5 * MINUTE,
  shutdown: 2 * MINUTE,
  command: 15 * MINUTE,
};
