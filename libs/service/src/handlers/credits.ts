import type { AccountInputs } from '#lib/account';
import type { creditOperations, CreditView } from '#lib/api';
import { priceProblem } from '#lib/models';
import { readLedger, type Balance } from '#lib/projections';
import { iso, Refusal } from '#lib/rules';
import { DAY, limitsOn } from '#lib/team';
import { actorOf } from '../access/roles.js';
import { freshKey, submitTo } from '../submission.js';
import { accountStream } from '../toolbox.js';
import { otherAccount } from './access.js';
import { DONE, type AccountContext, type Handlers } from './context.js';
import { opaque, page, pageByName, positionAfter } from './paging.js';

async function accountOf(context: AccountContext, other: string | undefined): Promise<string> {
  const account = other === undefined ? context.principal.account : await otherAccount(context, other);
  await context.parts.features.credits.awaitStatements(account);
  return account;
}

/** A busy account's log is often a moment ahead, but never of what anyone has been told. */
async function creditView({ parts }: AccountContext, account: string): Promise<CreditView> {
  const balance: Balance = await parts.features.credits.balance(account, ({ prepaid }) => prepaid);
  return { ...balance, balance: balance.added - balance.spent };
}

async function change<Type extends keyof AccountInputs>(
  context: AccountContext,
  other: string | undefined,
  type: Type,
  data: AccountInputs[Type],
): Promise<CreditView> {
  // With the caller's key in the account's log, a top-up that is sent again after a crash still counts once.
  const { parts, principal, request = freshKey() } = context;
  const account = await accountOf(context, other);
  await submitTo(parts.cluster, accountStream(account), { type, data, actor: actorOf(principal), request });
  await parts.features.credits.changed();
  return creditView(context, account);
}

export const creditHandlers: Handlers<typeof creditOperations> = {
  'credit.get': async ({ account }, context) => creditView(context, await accountOf(context, account)),
  'credit.add': ({ account, amount, note }, context) => change(context, account, 'top_up.requested', { amount, note }),
  'credit.lift': ({ account }, context) => change(context, account, 'balance_lift.requested', {}),

  async 'credit.ledger'(request, context) {
    const { id } = accountStream(await accountOf(context, request.account));
    const after = positionAfter(request.after, [Number.MAX_SAFE_INTEGER, 0, '']);
    return page(
      request,
      (limit) => readLedger(context.parts.store, id, after, limit),
      ({ day, top_up, team }) => opaque([day, top_up, team]),
      ({ day, amount, team, remarks }) => ({
        day: iso(day * DAY).slice(0, 10),
        amount,
        ...(remarks ? { ...remarks, time: iso(remarks.time) } : { team }),
      }),
    );
  },

  'budget.get': (_, team) =>
    team.read((state) => ({
      items: limitsOn(state, [...state.members.values()], { time: team.parts.clock.now(), born: state.born }).map(
        ({ key, agent, unit, most, spent, held }) => ({ key, agent, unit, limit: most, spent, reserved: held }),
      ),
    })),

  async 'price.list'(request, { parts, principal }) {
    const { credits } = parts.features;
    const [{ prices }, stored] = await Promise.all([credits.terms(principal.account), credits.storedPrices()]);
    const names = Object.keys(prices).filter((name) => prices[name]);
    return pageByName(
      request,
      names,
      (name) => name,
      (name) => ({ name, ...prices[name], stored: name in stored }),
    );
  },

  async 'price.set'({ name, ...price }, { parts }) {
    const problem = priceProblem(name, price);
    if (problem) throw new Refusal('invalid', `That is no price: ${problem}.`);
    await parts.store.sql`
      INSERT INTO prices VALUES (${name}, ${JSON.stringify(price)}) ON CONFLICT (name) DO UPDATE SET price = excluded.price`;
    await parts.features.credits.changed();
    return DONE;
  },

  async 'price.remove'({ name }, { parts }) {
    const removed = await parts.store.sql`DELETE FROM prices WHERE name = ${name} RETURNING name`;
    if (removed.length === 0)
      throw new Refusal(
        'not_found',
        `No price was set for ${JSON.stringify(name)}. List them with: muster price list.`,
      );
    await parts.features.credits.changed();
    return DONE;
  },
};
