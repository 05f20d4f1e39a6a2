// Finds the statements that a large store answers badly. To be run with `freshProcess`.
import { startServer } from '../../../../dist/apps/server/src/index.js';
import type { Store } from '../../../../dist/libs/log/src/index.js';
import { percentile } from '../../section.js';
import type { Account } from './account.js';
import { CASES } from './cases.js';
import { setStage } from './stage.js';

/** A table with fewer rows may be read whole. */
const LARGE_TABLE = 5000;
/** In milliseconds. It catches a statement that walks a long range of an index, which no plan calls a scan. */
const SLOW = 10;
const ROUNDS = 3;

interface Statement {
  strings: TemplateStringsArray;
  values: unknown[];
  times: number[];
}

export interface Finding {
  text: string;
  ms: number;
  /** The large tables that it reads whole. */
  scans: string[];
}

/** Notes each statement that goes through the store from now on, with the values that it last had. */
function listen(store: Store): Map<string, Statement> {
  const [statements, sql] = [new Map<string, Statement>(), store.sql.bind(store)];
  store.sql = async <Row>(strings: TemplateStringsArray, ...values: unknown[]) => {
    const start = performance.now();
    const rows = await sql<Row>(strings, ...values);
    // A function gives a list of values, or a piece of the statement.
    const pieces = values.map((value): unknown => typeof value === 'function' && value());
    const text = String.raw(strings, ...pieces.map((piece) => (/^[a-z]/i.test(String(piece)) && piece) || '?'));
    const times = [...(statements.get(text)?.times ?? []), performance.now() - start];
    statements.set(text, { strings, values, times });
    return rows;
  };
  return statements;
}

async function largeScans(store: Store, text: string, { strings, values }: Statement): Promise<string[]> {
  const [first, ...rest] = strings;
  const explaining = [`EXPLAIN ${store.dialect === 'sqlite' ? 'QUERY PLAN' : ''} ${first}`, ...rest];
  const plan = JSON.stringify(await store.sql(Object.assign(explaining, { raw: explaining }), ...values));
  const scans = [];
  for (const [, name] of plan.matchAll(/(?:"SCAN|Seq Scan on) (\w+)/g)) {
    // SQLite names a table by its alias. What has no rows to count is a part of the statement.
    const table = new RegExp(`(?:FROM|JOIN) (\\w+) ${name}\\b`).exec(text)?.[1] ?? name ?? '';
    const [counted] = await store.sql<{ n: number }>`SELECT count(*) AS n FROM ${() => table}`.catch(() => []);
    if (counted && counted.n >= LARGE_TABLE) scans.push(table);
  }
  return scans;
}

export async function checkPlans(
  env: Record<string, string>,
  account: Account,
  name = 'plans',
): Promise<{ statements: number; findings: Finding[] }> {
  using stage = await setStage(account, name);
  const server = await startServer({ port: 0, env: { ...env, ...stage.env } });
  const { muster } = server;
  const heard = listen(muster.parts.store);
  for (let round = 0; round < ROUNDS; round++)
    for (const one of CASES) await stage.play(one, (operation, input) => muster.call(operation, input));
  const statements = [...heard];
  const findings: Finding[] = [];
  for (const [text, statement] of statements) {
    const [ms, scans] = [percentile(statement.times, 0.5), await largeScans(muster.parts.store, text, statement)];
    if (ms > SLOW || scans.length > 0) findings.push({ text: text.trim().replace(/\s+/g, ' '), ms, scans });
  }
  await server.close();
  return { statements: statements.length, findings };
}
