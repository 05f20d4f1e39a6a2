import { DEFAULT_DAILY_TOKENS } from '#lib/team';
import { integer, Optional } from '../fields.js';

export class BudgetFile {
  @Optional(integer(), `Tokens a day (UTC), cached input aside. Default ${DEFAULT_DAILY_TOKENS}.`)
  daily_tokens?: number;
}
