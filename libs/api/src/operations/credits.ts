import { Field, flag, integer, label, matching, number, oneOf, Optional, text, time } from '../fields.js';
import { operation } from '../operation.js';
import { Done, OfTeam, Page, PageRequest } from '../shapes.js';
import { OTHER_ACCOUNT } from './access.js';

const signed = integer({ min: -1e15, max: 1e15 });
const priceName = matching(/^[^\s\p{C}]{1,265}$/u, 'must be provider/name, provider/*, tool:name or tool:*');
const PRICE_NAME = '`provider/name`, `provider/*`, `tool:name` or `tool:*`.';

export class OfCredit {
  @Optional(label, OTHER_ACCOUNT) account?: string;
}

export class TopUp extends OfCredit {
  @Field(signed, 'In millionths of a dollar. Less than 0 takes credit back.') amount!: number;
  @Optional(text({ max: 500 }), 'For the ledger, such as the number of an invoice.') note?: string;
}

export class CreditView {
  @Field(flag, 'Whether calls are paid from the balance. Without that, only budgets limit them.') prepaid!: boolean;
  @Field(signed, '`added` less `spent`. Every amount is in millionths of a dollar.') balance!: number;
  @Field(signed) added!: number;
  @Field(integer(), 'A team at work reports its spending every two seconds.') spent!: number;
  @Field(integer(), 'The part of the balance that teams at work are holding.') lent!: number;
}

export class ListLedger extends PageRequest {
  @Optional(label, OTHER_ACCOUNT) account?: string;
}

export class LedgerLine {
  @Field(text(), 'The day (UTC) on which it was booked.') day!: string;
  @Field(signed, 'What it did to the balance, in millionths of a dollar.') amount!: number;
  @Optional(text(), 'Set if this is what a team spent that day. Otherwise it is a top-up.') team?: string;
  @Optional(time) time?: string;
  @Optional(text()) by?: string;
  @Optional(text()) note?: string;
}

export class LedgerPage extends Page {
  @Field([LedgerLine]) items!: LedgerLine[];
}

export class BudgetLine {
  @Field(text(), 'Its key in the team file, such as `monthly_usd`.') key!: string;
  @Optional(text(), "Left out for the team's own.") agent?: string;
  @Field(oneOf(['tokens', 'cost']), '`cost` is in millionths of a dollar.') unit!: 'tokens' | 'cost';
  @Field(integer()) limit!: number;
  @Field(integer()) spent!: number;
  @Field(integer(), 'Held back for calls that are under way.') reserved!: number;
}

export class BudgetLines {
  @Field([BudgetLine]) items!: BudgetLine[];
}

export class OfPrice {
  @Field(priceName, PRICE_NAME) name!: string;
}

export class SetPrice extends OfPrice {
  @Optional(number, 'Dollars for a million tokens of input.') input?: number;
  @Optional(number, "For input that is read from the provider's cache. Default: `input`.") cached?: number;
  @Optional(number, 'For input that goes into the cache. Default: `input`.') cache_write?: number;
  @Optional(number, 'Dollars for a million tokens of output.') output?: number;
  @Optional(number, 'For a tool: dollars for one call.') call?: number;
}

export class PriceLine extends SetPrice {
  @Field(flag, 'It was set through the API, and is neither built in nor from `MUSTER_PRICES`.') stored!: boolean;
}

export class PricePage extends Page {
  @Field([PriceLine]) items!: PriceLine[];
}

export const creditOperations = {
  'credit.get': operation({
    summary: "Give an account's balance.",
    http: 'GET /v1/credit',
    role: 'viewer',
    scope: 'account',
    input: OfCredit,
    output: CreditView,
  }),
  'credit.add': operation({
    summary: "Top an account up. From the first time on, its teams' calls are paid from the balance.",
    http: 'POST /v1/credit/top-ups',
    role: 'operator',
    scope: 'account',
    input: TopUp,
    output: CreditView,
  }),
  'credit.lift': operation({
    summary: 'Stop holding an account to its balance, until the next top-up.',
    http: 'POST /v1/credit/lift',
    role: 'operator',
    scope: 'account',
    input: OfCredit,
    output: CreditView,
  }),
  'credit.ledger': operation({
    summary: "List an account's top-ups, and what each team has spent of them each day, latest first.",
    http: 'GET /v1/credit/ledger',
    role: 'viewer',
    scope: 'account',
    input: ListLedger,
    output: LedgerPage,
  }),
  'budget.get': operation({
    summary: 'Give the budgets of a team and its members, and how far they are used.',
    http: 'GET /v1/teams/{team}/budget',
    role: 'viewer',
    scope: 'team',
    input: OfTeam,
    output: BudgetLines,
  }),
  'price.list': operation({
    summary: "List the installation's prices for models and tools.",
    http: 'GET /v1/prices',
    role: 'viewer',
    scope: 'account',
    input: PageRequest,
    output: PricePage,
  }),
  'price.set': operation({
    summary: 'Set the price of a model or a tool, for all accounts.',
    http: 'PUT /v1/prices',
    role: 'operator',
    scope: 'account',
    input: SetPrice,
    output: Done,
  }),
  'price.remove': operation({
    summary: 'Remove a price that was set. A built-in one, or that of `MUSTER_PRICES`, counts again.',
    http: 'DELETE /v1/prices',
    role: 'operator',
    scope: 'account',
    input: OfPrice,
    output: Done,
  }),
};
