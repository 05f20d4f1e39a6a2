import type { Evolvers } from '#lib/rules';
import type { Account, AccountCapability } from './account.js';

export interface PlaybookBook {}

export function emptyPlaybookBook(): PlaybookBook {
  return {};
}

/** What a team can write to its account. */
export type PlaybookRequest = never;

export interface PlaybookInputs {}

export interface PlaybookEvents extends PlaybookInputs {}

export const evolvePlaybook: Evolvers<Account, PlaybookEvents> = {};

export const playbook: AccountCapability<PlaybookInputs> = { inputs: {} };
