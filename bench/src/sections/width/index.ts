import { freshProcess } from '../../machine/fresh-process.js';
import { newDatabase, STORE_KINDS, type Database, type StoreKind } from '../../muster/database.js';
import { TRANSPORTS } from '../../muster/transports.js';
import { figure, percentile, table, type Section, type Settings } from '../../section.js';
import type { Account, Size } from './account.js';
import type * as Filling from './account.js';
import { CASES } from './cases.js';
import type { Output, Ran } from './commands.js';
import { LEFT_OUT, requireEveryOperation } from './left-out.js';
import type * as Plans from './plans.js';
import { startSubject, type Sample, type Subject } from './subject.js';

/** Just enough to fill a page of most lists, so that a ratio compares equal answers. */
const SMALL: Size = { teams: 100, members: 20, threads: 1000 };
const LARGE: Size = { teams: 10_000, members: 200, threads: 100_000 };
/** In milliseconds. */
const LIMIT = 100;
const SHOWN = 8;

type Pair<T> = Record<'small' | 'large', T>;
const SIDES = ['small', 'large'] as const;

interface Filled extends Database {
  account: Account;
}

async function filled(kind: StoreKind, account: Account): Promise<Filled> {
  const database = await newDatabase(kind);
  await using writer = freshProcess<typeof Filling>(import.meta.resolve('./account.js'));
  await writer.call('fill', database.store, account);
  return { ...database, account };
}

/** This finds an operation without a case before the long wait for the large stores. */
async function tryCases(account: Account): Promise<void> {
  await using store = await filled('embedded', account);
  await using subject = await startSubject(store.env, account);
  const tried = [];
  for (const one of CASES) tried.push(...(await subject.play(one, 'http')));
  requireEveryOperation(new Set(tried.map(({ operation }) => operation)));
}

/** The accounts take turns case by case, so that a slow moment of the machine falls on both. */
async function playAll(subjects: Pair<Subject>, rounds: number): Promise<Pair<Sample[]>> {
  const samples: Pair<Sample[]> = { small: [], large: [] };
  for (let round = 0; round < rounds; round++)
    for (const transport of TRANSPORTS)
      for (const one of CASES)
        for (const side of SIDES) samples[side].push(...(await subjects[side].play(one, transport)));
  return samples;
}

const at = (samples: { ms: number }[], share: number): number =>
  percentile(
    samples.map(({ ms }) => ms),
    share,
  );

function operationTables({ small, large }: Pair<Sample[]>): string[] {
  const lines = [...new Set(large.map(({ label }) => label))].map((label) => {
    const [few = [], many = []] = [small, large].map((all) => all.filter((sample) => sample.label === label));
    const byTransport = TRANSPORTS.map((way) => many.filter(({ transport }) => transport === way));
    const [p99, ratio] = [at(many, 0.99), at(many, 0.5) / at(few, 0.5)];
    const row = [label, at(few, 0.5), ...byTransport.map((some) => at(some, 0.5)), p99, ratio];
    console.error(row.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join('; '));
    return { label, p99, ratio, row };
  });
  const worst = (by: 'p99' | 'ratio'): typeof lines => lines.toSorted((a, b) => b[by] - a[by]).slice(0, SHOWN);
  const over = lines.filter(({ p99 }) => p99 > LIMIT);
  const medians = TRANSPORTS.map((way) => `large, ${way} p50`);
  return [
    `Of ${lines.length} uses of operations, over ${LIMIT} ms at p99: ${over.length || 'none'}. ` +
      `Those, the slowest, and those that grow most, in ms:`,
    table(
      ['operation', 'small p50', ...medians, 'large p99', 'large over small'],
      [...new Set([...worst('p99'), ...over, ...worst('ratio')])].map(({ row }) => row),
    ),
  ];
}

async function commandTables(subjects: Pair<Subject>, output: Output, rounds: number): Promise<string[]> {
  const runs: Pair<Ran[]> = { small: [], large: [] };
  for (const side of SIDES) await subjects[side].commands(output);
  for (let round = 0; round < rounds; round++)
    for (const side of SIDES) runs[side].push(...(await subjects[side].commands(output)));
  const rows = [...new Set(runs.large.map(({ command }) => command))].map((command) => {
    const [few = [], many = []] = SIDES.map((side) => runs[side].filter((ran) => ran.command === command));
    return {
      p99: at(many, 0.99),
      row: [`\`${command}\``, at(few, 0.5), at(many, 0.5), at(many, 0.99), many[0]?.lines ?? 0],
    };
  });
  const shown = rows.toSorted((a, b) => b.p99 - a.p99).filter(({ p99 }, place) => p99 > LIMIT || place < SHOWN / 2);
  return [
    `Of ${rows.length} commands that print to a ${output}, without their start-up, the slowest and any over ${LIMIT} ms:`,
    table(
      ['muster …', 'small p50', 'large p50', 'large p99', 'lines printed'],
      shown.map(({ row }) => row),
    ),
  ];
}

async function timeTables(kind: StoreKind, { env, account }: Filled, settings: Settings): Promise<string[]> {
  await using few = await filled(kind, { ...SMALL, seed: settings.seed });
  await using small = await startSubject(few.env, few.account);
  await using large = await startSubject(env, account);
  await playAll({ small, large }, 1);
  const rounds = Math.ceil(settings.duration);
  return [
    `${figure(account.teams)} teams; one has ${figure(account.threads)} threads and ${figure(large.events)} events. ` +
      `The first request to it, which loads it, took ${figure(large.loading)} ms. ` +
      `Runs of each operation through each transport: ${rounds}. Of under 100 in all, p99 is the slowest.`,
    ...operationTables(await playAll({ small, large }, rounds)),
    ...(await commandTables({ small, large }, 'terminal', rounds)),
    ...(await commandTables({ small, large }, 'pipe', settings.repeats)),
  ];
}

async function planTables({ env, account }: Filled): Promise<string[]> {
  await using checker = freshProcess<typeof Plans>(import.meta.resolve('./plans.js'));
  const { statements, findings } = await checker.call('checkPlans', env, account);
  const rows = findings.map(({ text, ms, scans }) => {
    console.error(text);
    return [`\`${text.replace(/^SELECT .*? FROM/, 'SELECT … FROM').slice(0, 70)}…\``, ms, scans.join(', ')];
  });
  const found = `Of ${statements} statements, these scan a large table or are slow`;
  return rows.length > 0 ? [`${found}:`, table(['statement', 'p50 ms', 'scans'], rows)] : [`${found}: none.`];
}

export const width: Section = {
  title: 'Width',
  async run(settings) {
    const { scale, seed } = settings;
    await tryCases({ ...SMALL, seed });
    const scaled = (key: keyof Size): number => Math.max(SMALL[key], Math.round(LARGE[key] * scale));
    const account = { ...LARGE, teams: scaled('teams'), threads: scaled('threads'), seed };
    // Filling is not timed, and each store keeps one core busy.
    const stores = await Promise.all(STORE_KINDS.map(async (kind) => [kind, await filled(kind, account)] as const));
    const parts = [`Seed ${seed}. Left out: ${[...LEFT_OUT].join(', ')}.`];
    // Tables go to stderr as they are made, so that a later failure does not lose them.
    const keep = (tables: string[]): void => {
      console.error(tables.join('\n\n'));
      parts.push(...tables);
    };
    for (const [kind, filling] of stores) {
      await using store = filling;
      keep([`### ${kind}`, ...(await timeTables(kind, store, settings))]);
      keep(await planTables(store));
    }
    return parts.join('\n\n');
  },
};
