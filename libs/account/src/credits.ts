import type { Evolvers } from '#lib/rules';
import type { Account, AccountCapability } from './account.js';

export interface CreditBook {}

export function emptyCreditBook(): CreditBook {
  return {};
}

/** What a team can write to its account. */
export type CreditRequest = never;

export interface CreditInputs {}

export interface CreditEvents extends CreditInputs {}

export const evolveCredit: Evolvers<Account, CreditEvents> = {};

export const credits: AccountCapability<CreditInputs> = { inputs: {} };
