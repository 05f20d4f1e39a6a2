import { setTimeout as delay } from 'node:timers/promises';
import type { Account } from '#lib/account';
import { NEVER } from '#lib/cluster';
import type { StreamRef } from '#lib/log';
import { readPrices, type Prices, type Terms } from '#lib/models';
import { readBalance, type Balance, type TeamHost } from '#lib/projections';
import { Refusal, RUNTIME } from '#lib/rules';
import { hasLoan } from '#lib/team';
import { Feature } from '../feature.js';
import { teamStream } from '../handlers/context.js';
import type { Parts } from '../parts.js';
import { Recent } from '../recent.js';
import { accountStream } from '../toolbox.js';

/** How long a node goes on with the terms that it has read. */
const TRUST = 1000;
const PATIENCE = 10_000;

function hasNoStatementOut({ state }: TeamHost): boolean {
  return !state.mail.outbox.some(({ body }) => (body as { type: string }).type === 'credit_statement');
}

/** The price table, and which accounts have a balance. The counting is done by the teams' and accounts' rules. */
export class Credits extends Feature {
  private readonly fixed: Prices;
  private readonly kept = new Recent<Terms>(TRUST);

  constructor(parts: Parts) {
    super(parts);
    this.fixed = readPrices(parts.options.env.MUSTER_PRICES);
  }

  /** Every model call asks for them, so they are kept. */
  terms(account: string): Promise<Terms> {
    return this.kept.get(account, async () => {
      const [stored, { prepaid }] = await Promise.all([
        this.storedPrices(),
        this.balance(account, ({ prepaid }) => prepaid),
      ]);
      return { prices: { ...this.fixed, ...stored }, prepaid };
    });
  }

  /** Resolves when no node goes by what it read before. A message to the others could be lost, so this waits instead. */
  async changed(): Promise<void> {
    this.kept.forgetAll();
    // A node is listed before it reads any terms, and an embedded store lists none.
    if ((await this.parts.store.sql`SELECT name FROM nodes LIMIT 2`).length > 1) await delay(TRUST);
  }

  async storedPrices(): Promise<Prices> {
    const rows = await this.parts.store.sql<{ name: string; price: string }>`SELECT name, price FROM prices`;
    return Object.fromEntries(rows.map(({ name, price }) => [name, JSON.parse(price) as Prices[string]]));
  }

  /** While its read model is being rebuilt, an account would seem to have no balance, and its new teams no limit. */
  async balance(account: string, isEnough: (balance: Balance) => boolean = () => false): Promise<Balance> {
    for (const end = performance.now() + PATIENCE; performance.now() < end; await delay(20)) {
      const { isCurrent, ...balance } = await readBalance(this.parts.store, accountStream(account).id);
      if (isCurrent || isEnough(balance)) return balance;
    }
    throw new Refusal('unavailable', "The account's balance is being rebuilt from its log. Try again.");
  }

  /** A short command looks for no work, so it would never hear the statements that the last process left due. */
  async awaitStatements(account: string): Promise<void> {
    const { runtime, options, cluster } = this.parts;
    if (!options.passive || !cluster.ownership.holds(accountStream(account).shard)) return;
    const { state } = await runtime.host<Account, unknown, unknown>(accountStream(account));
    const teams = [...state.credits.borrowers.keys()].map((team) => teamStream(account, team));
    const hear = async (stream: StreamRef): Promise<void> => {
      const host: TeamHost = await runtime.host(stream);
      const hasReported = (): boolean => !host.state.budget.loan.deadline && hasNoStatementOut(host);
      if (!hasReported()) await host.until(hasReported, PATIENCE, NEVER);
    };
    await Promise.allSettled(teams.map(hear));
  }

  /** Resolves when the team owes its account nothing and holds nothing of it, so that its log can be destroyed. */
  async settle(host: TeamHost): Promise<void> {
    const isDelivered = (): boolean => hasNoStatementOut(host);
    for (const end = performance.now() + PATIENCE; hasLoan(host.state) || !isDelivered();) {
      if (performance.now() > end)
        throw new Refusal('unavailable', "The team's credit could not be given back to its account yet. Try again.");
      if (hasLoan(host.state)) await host.submit({ type: 'credit_return.requested', actor: RUNTIME, data: {} });
      if (!isDelivered()) await host.until(isDelivered, PATIENCE, NEVER);
    }
  }
}
