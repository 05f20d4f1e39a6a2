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

async function filled(kind: StoreKind, account: Account): Promise<Database> {
  const database = await newDatabase(kind);
  await using writer = freshProcess<typeof Filling>(import.meta.resolve('./account.js'));
  await writer.call('fill', database.store, account);
  return database;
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

async function commandTable(subjects: Pair<Subject>, repeats: number): Promise<string> {
  const rows = [];
  for (const command of COMMANDS) {
    const times: Pair<number[]> = { small: [], large: [] };
    for (let repeat = 0; repeat < repeats; repeat++)
      for (const side of SIDES) times[side].push(await subjects[side].command(command.split(' ')));
    rows.push([`\`muster ${command}\``, ...SIDES.map((side) => percentile(times[side], 0.5))]);
  }
  return table(['command, with its start', 'small, ms', 'large, ms'], rows);
}

async function measure(kind: StoreKind, { scale, duration, repeats, seed }: Settings): Promise<string> {
  const scaled = (key: keyof Size): number => Math.max(SMALL[key], Math.round(LARGE[key] * scale));
  const few = { ...SMALL, seed };
  const many = { ...LARGE, teams: scaled('teams'), threads: scaled('threads'), seed };
  await using smallStore = await filled(kind, few);
  await using small = await startSubject(smallStore.env, few);
  // This finds an operation without a case before the long wait.
  const tried = [];
  for (const one of CASES) tried.push(...(await small.play(one, 'http')));
  requireEveryOperation(new Set(tried.map(({ operation }) => operation)));
  await using largeStore = await filled(kind, many);
  await using large = await startSubject(largeStore.env, many);

  await playAll({ small, large }, 1);
  const rounds = Math.ceil(2 * duration);
  return [
    `### ${kind}`,
    `${figure(many.teams)} teams; one has ${figure(many.threads)} threads and ${figure(large.events)} events. ` +
      `Each operation ran ${rounds} times through each transport.`,
    ...operationTables(await playAll({ small, large }, rounds)),
    await commandTable({ small, large }, repeats),
  ].join('\n\n');
}

export const width: Section = {
  title: 'Width',
  async run(settings) {
    const parts = [`Seed ${settings.seed}. Left out: ${[...LEFT_OUT].join(', ')}.`];
    for (const kind of STORE_KINDS) parts.push(await measure(kind, settings));
    return parts.join('\n\n');
  },
};
