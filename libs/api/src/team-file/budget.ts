import { DEFAULT_DAILY_TOKENS } from '#lib/team';
import { integer, number, Optional } from '../fields.js';

export class BudgetFile {
  @Optional(
    integer(),
    `Tokens a day (UTC), cached input aside. A team's default is ${DEFAULT_DAILY_TOKENS.toLocaleString('en-US')}.`,
  )
  daily_tokens?: number;
  @Optional(integer(), 'Tokens a calendar month (UTC).') monthly_tokens?: number;
  @Optional(integer(), 'Tokens in all, since it was made.') total_tokens?: number;
  @Optional(number, 'Dollars a day (UTC).') daily_usd?: number;
  @Optional(number, 'Dollars a calendar month (UTC).') monthly_usd?: number;
  @Optional(number, 'Dollars in all, since it was made.') total_usd?: number;
}
