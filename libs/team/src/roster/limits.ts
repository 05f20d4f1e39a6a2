const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** What a team's `limits` can change. Durations are in milliseconds. */
export const DEFAULT_LIMITS = {
  mentions: 3,
  depth: 3,
  cooldown: 60 * SECOND,
  chain_turns: 25,
  steps: 40,
  conversations: 8,
  approval_timeout: 7 * DAY,
  budget_timeout: 7 * DAY,
  model_timeout: 15 * MINUTE,
  retries: 5,
};

/** What only the operator can change. A team logs the values that it was last applied with. */
export const DEFAULT_CAPS = {
  message_bytes: 256 * 1024,
  state_value_bytes: 512 * 1024,
  state_bytes: 64 * 1024 * 1024,
  state_keys: 10_000,
  members: 200,
  open_tasks: 10_000,
  queued_wakes: 1000,
};

export const DEFAULT_DAILY_TOKENS = 10_000_000;

export type Limits = typeof DEFAULT_LIMITS;
export type Caps = typeof DEFAULT_CAPS;
