import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export type CreditLetter = never;

export interface CreditInputs {}

export interface CreditEvents extends CreditInputs {}

export const evolveCredit: Evolvers<Team, CreditEvents> = {};
