import type { Command } from 'commander';
import type { CreditView, OfCredit, SetPrice } from '#lib/client';
import { amountOfDollars, examples } from '../arguments.js';
import { connected, type Session } from '../connection.js';
import { showList } from '../lists.js';
import { count, facts, oneLine, table } from '../output.js';

const ACCOUNT = ['--account <name>', 'another account, for the operator alone'] as const;

const millionths = (given: string): number => Math.round(amountOfDollars(given) * 1e6);

/** Unrounded, so that the lines of a ledger add up. */
function exactly(amount: number): string {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 6 };
  return (amount / 1e6).toLocaleString('en-US', { style: 'currency', currency: 'USD', ...digits });
}

function showCredit({ show }: Session, credit: CreditView): void {
  const { prepaid, balance, added, spent, lent } = credit;
  const unlimited = 'none, so only budgets limit spending';
  show(credit, () =>
    facts({
      Balance: prepaid ? exactly(balance) : unlimited,
      'Left over': prepaid || balance === 0 ? undefined : `${exactly(balance)}, which counts again after a top-up`,
      Added: prepaid ? exactly(added) : undefined,
      Spent: prepaid ? exactly(spent) : undefined,
      'With teams': lent === 0 ? undefined : `${exactly(lent)} of the balance`,
    }),
  );
}

function addBalanceCommands(program: Command): void {
  const credit = program
    .command('credit')
    .description("show and top up an account's balance")
    .addHelpText('after', examples('muster credit add 20', 'muster credit add 50 --account acme --note "invoice 17"'));

  credit
    .command('show', { isDefault: true })
    .description('show the balance')
    .option(...ACCOUNT)
    .action(
      connected(async (session, options: OfCredit) =>
        showCredit(session, await session.client.call('credit.get', options)),
      ),
    );

  const changes = [
    ['add', 1, 'top up, for the operator alone; from then on, calls are paid from the balance'],
    ['take', -1, 'take credit back, for the operator alone'],
  ] as const;
  for (const [name, sign, description] of changes) {
    credit
      .command(name)
      .argument('<dollars>', 'such as 20 or 0.25', millionths)
      .description(description)
      .option(...ACCOUNT)
      .option('--note <text>', 'for the ledger')
      .action(
        connected(async (session, amount: number, options: OfCredit & { note?: string }) =>
          showCredit(session, await session.client.call('credit.add', { ...options, amount: sign * amount })),
        ),
      );
  }

  credit
    .command('lift')
    .description('stop holding the account to its balance, for the operator alone')
    .option(...ACCOUNT)
    .action(
      connected(async (session, options: OfCredit) =>
        showCredit(session, await session.client.call('credit.lift', options)),
      ),
    );

  credit
    .command('ledger')
    .description("list the top-ups, and each team's spending by day")
    .option(...ACCOUNT)
    .action(
      connected((session, options: OfCredit) =>
        showList(session, session.client.all('credit.ledger', options), 'No top-ups.', {
          day: (line) => line.day,
          amount: (line) => exactly(line.amount),
          what: ({ team, amount, by, note }) =>
            team === undefined
              ? `${amount < 0 ? 'taken back' : 'added'} by ${by}${note ? `: ${note}` : ''}`
              : `spent by ${team}`,
        }),
      ),
    );
}

function addPriceCommands(program: Command): void {
  const prices = program
    .command('price')
    .description('list and set what models and tools cost')
    .addHelpText(
      'after',
      examples(
        'muster price set router/some-model --input 2 --cached 0.2 --output 10',
        "muster price set 'compatible/*' --input 0 --output 0",
        'muster price set tool:web_search --call 0.01',
      ),
    );
  const written = (price: number | undefined): string => (price === undefined ? '' : exactly(price * 1e6));

  prices
    .command('list', { isDefault: true })
    .description('list the prices: for a million tokens, or for one call')
    .action(
      connected((session) =>
        showList(session, session.client.all('price.list', {}), 'No prices.', {
          name: (line) => line.name,
          input: (line) => written(line.input),
          cached: (line) => written(line.cached),
          'cache write': (line) => written(line.cache_write),
          output: (line) => written(line.output),
          call: (line) => written(line.call),
          from: (line) => (line.stored ? 'price set' : 'server'),
        }),
      ),
    );

  prices
    .command('set <name>')
    .description('set the price of provider/name, provider/*, tool:name or tool:*, for the operator alone')
    .option('--input <dollars>', 'for a million tokens of input', amountOfDollars)
    .option('--cached <dollars>', 'for input that is read from the cache (default: as input)', amountOfDollars)
    .option('--cache-write <dollars>', 'for input that goes into the cache (default: as input)', amountOfDollars)
    .option('--output <dollars>', 'for a million tokens of output', amountOfDollars)
    .option('--call <dollars>', 'for one call of a tool', amountOfDollars)
    .action(
      connected(
        async (
          { client, show },
          name: string,
          { cacheWrite, ...price }: Omit<SetPrice, 'name'> & { cacheWrite?: number },
        ) => {
          const done = await client.call('price.set', { name, ...price, cache_write: cacheWrite });
          show(done, () => `Set the price of ${oneLine(name)}.`);
        },
      ),
    );

  prices
    .command('remove <name>')
    .description('remove a price that was set')
    .action(
      connected(async ({ client, show }, name: string) =>
        show(await client.call('price.remove', { name }), () => `Removed the price of ${oneLine(name)}.`),
      ),
    );
}

export function addCreditCommands(program: Command): void {
  addBalanceCommands(program);
  addPriceCommands(program);
  program
    .command('budget <team>')
    .description("show how far a team's and its members' budgets are used")
    .action(
      connected(async ({ client, show }, team: string) => {
        const budget = await client.call('budget.get', { team });
        const rows = budget.items.map(({ agent, key, unit, limit, spent, reserved }) => [
          agent ?? '(team)',
          key,
          ...[limit, spent, reserved].map((amount) => (unit === 'cost' ? exactly(amount) : count(amount))),
        ]);
        show(budget, () => table(['whose', 'budget', 'limit', 'spent', 'reserved'], rows));
      }),
    );
}
