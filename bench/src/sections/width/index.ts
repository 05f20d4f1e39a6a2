import { freshProcess } from '../../machine/fresh-process.js';
import { newDatabase, STORE_KINDS, type Database, type StoreKind } from '../../muster/database.js';
import { TRANSPORTS } from '../../muster/transports.js';
import { figure, percentile, table, type Section, type Settings } from '../../section.js';
import { ACCOUNT_CASES } from './account-cases.js';
import { WIDE, type Account, type Size } from './account.js';
import type * as Filling from './account.js';
import { LEFT_OUT, requireEveryOperation } from './left-out.js';
import { startSubject, type Sample, type Subject } from './subject.js';
import { TEAM_CASES } from './team-cases.js';

/** Just enough to fill a page of most lists, so that a ratio compares equal answers. */
const SMALL: Size = { teams: 100, members: 20, threads: 1000 };
const LARGE: Size = { teams: 10_000, members: 200, threads: 100_000 };
const CASES = Object.values({ ...TEAM_CASES, ...ACCOUNT_CASES });
/** In milliseconds. */
const LIMIT = 100;
const SHOWN = 8;

/** The first asks the server for next to nothing, so its time is that of starting the command. */
const COMMANDS = [
  'model list',
  'team list',
  `team get ${WIDE}`,
  `agent list ${WIDE}`,
  `chat read ${WIDE}`,
  `state list ${WIDE}`,
  `task list ${WIDE}`,
  `audit show ${WIDE}`,
  'approval list',
  'inbox',
  'contacts',
  'usage',
];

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

const at = (samples: Sample[], share: number): number =>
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
  const over = lines.filter(({ p99 }) => p99 > LIMIT).map(({ label }) => label);
  const medians = TRANSPORTS.map((way) => `large, ${way} p50`);
  return [
    `Of ${lines.length} uses of operations, over ${LIMIT} ms at p99: ${over.join(', ') || 'none'}. ` +
      `The slowest, and those that grow most, in ms:`,
    table(
      ['operation', 'small p50', ...medians, 'large p99', 'large over small'],
      [...new Set([...worst('p99'), ...worst('ratio')])].map(({ row }) => row),
    ),
  ];
}

async function commandTable(subjects: Pair<Subject>): Promise<string> {
  const rows = [];
  for (const command of COMMANDS) {
    const words = command.split(' ');
    rows.push([`\`muster ${command}\``, await subjects.small.command(words), await subjects.large.command(words)]);
  }
  return table(['command, with its start', 'small, ms', 'large, ms'], rows);
}

async function measure(kind: StoreKind, { env, account }: Filled, settings: Settings): Promise<string> {
  await using few = await filled(kind, { ...SMALL, seed: settings.seed });
  await using small = await startSubject(few.env, few.account);
  await using large = await startSubject(env, account);
  await playAll({ small, large }, 1);
  const rounds = Math.ceil(settings.duration);
  return [
    `### ${kind}`,
    `${figure(account.teams)} teams; one has ${figure(account.threads)} threads and ${figure(large.events)} events. ` +
      `Runs of each operation through each transport: ${rounds}. Of under 100 in all, p99 is the slowest.`,
    ...operationTables(await playAll({ small, large }, rounds)),
    await commandTable({ small, large }),
  ].join('\n\n');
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
    for (const [kind, filling] of stores) {
      await using store = filling;
      parts.push(await measure(kind, store, settings));
    }
    return parts.join('\n\n');
  },
};
