import type { AccountEvent } from '#lib/account';
import type { ReadTable, Store } from '#lib/log';
import type { Instant, Seq } from '#lib/rules';
import type { Projection } from '#lib/runtime';
import { dayOf } from '#lib/team';
import type { ModelGroup } from './group.js';

const BALANCES: ReadTable = { name: 'balances', key: ['account'], set: ['prepaid'], add: ['added', 'spent', 'lent'] };
/** A line for each top-up, and one for what a team has spent in a day. */
const LEDGER: ReadTable = { name: 'ledger', key: ['day', 'top_up', 'team'], set: ['remarks'], add: ['amount'] };

export interface Balance {
  prepaid: boolean;
  added: number;
  spent: number;
  lent: number;
}

export interface LedgerRow {
  day: number;
  /** The event of a top-up, or 0 for a team's spending. */
  top_up: Seq;
  team: string;
  amount: number;
  remarks: { time: Instant; by: string; note?: string } | undefined;
}

const credits: Projection<AccountEvent> = ({ type, data, seq, time, actor }, rows) => {
  const book = (change: Partial<Record<keyof Balance, number>>): void =>
    rows.put(BALANCES, { account: rows.stream.account, added: 0, spent: 0, lent: 0, ...change });
  if (type === 'balance.topped_up') {
    book({ prepaid: 1, added: data.amount });
    const remarks = JSON.stringify({ time, by: actor, note: data.note });
    rows.put(LEDGER, { day: dayOf(time), top_up: seq, team: '', amount: data.amount, remarks });
  } else if (type === 'allowance.settled') {
    book({ spent: data.spent, lent: 0 - data.spent - data.returned });
    if (data.spent > 0) rows.put(LEDGER, { day: dayOf(time), top_up: 0, team: data.team, amount: -data.spent });
  } else if (type === 'allowance.lent') book({ lent: data.amount });
  else if (type === 'balance.lifted') book({ prepaid: 0 });
};

export const creditsModels: ModelGroup = { account: { tables: [BALANCES, LEDGER], projections: [credits] } };

/** `isCurrent` is false while the read model trails the account's log, as it does during a rebuild. */
export async function readBalance(store: Store, stream: string): Promise<Balance & { isCurrent: boolean }> {
  const [row] = await store.sql<Record<keyof Balance | 'behind', number | null>>`
    SELECT b.prepaid, b.added, b.spent, b.lent,
      (SELECT last_seq FROM commits WHERE stream = s.id ORDER BY first_seq DESC LIMIT 1) - s.projected AS behind
    FROM streams s LEFT JOIN balances b ON b.stream = s.id WHERE s.id = ${stream}`;
  const [added, spent, lent] = [row?.added ?? 0, row?.spent ?? 0, row?.lent ?? 0];
  return { prepaid: row?.prepaid === 1, added, spent, lent, isCurrent: (row?.behind ?? 0) <= 0 };
}

/** The latest day first. */
export async function readLedger(
  store: Store,
  stream: string,
  [day, topUp, team]: [day: number, top_up: Seq, team: string],
  limit: number,
): Promise<LedgerRow[]> {
  const rows = await store.sql<Omit<LedgerRow, 'remarks'> & { remarks: string | null }>`
    SELECT day, top_up, team, amount, remarks FROM ledger
    WHERE stream = ${stream} AND (day, top_up, team) < (${day}, ${topUp}, ${team})
    ORDER BY day DESC, top_up DESC, team DESC LIMIT ${limit}`;
  return rows.map((row) => ({
    ...row,
    remarks: row.remarks ? (JSON.parse(row.remarks) as LedgerRow['remarks']) : undefined,
  }));
}
