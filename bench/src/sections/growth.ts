import type { StoreLocation } from '../../../dist/libs/log/src/index.js';
import { freshProcess } from '../machine/fresh-process.js';
import { newDatabase, STORE_KINDS } from '../muster/database.js';
import { caughtUp, openMuster, storedTurns } from '../muster/node.js';
import { relayTeam, runChain } from '../muster/relay.js';
import { figure, medians, table, timed, type Section } from '../section.js';
import { AGENTS, requireTurns } from '../workload.js';
import type * as Self from './growth.js';

const OLD = 10_000;
const YOUNG = 100;
const LARGE = 200;

/** Each side of a comparison runs this many chains before the other has its turn. */
const BLOCK = 100;
const BLOCKS = 20;

type Figures = Record<'young' | 'old' | 'age' | 'compactions' | 'small' | 'large' | 'size', number>;

const oldAge = (scale: number): number => Math.max(YOUNG, OLD * scale);

export async function measure(store: StoreLocation, scale: number): Promise<Figures> {
  const muster = await openMuster(store);
  const blocks = Math.ceil(BLOCKS * scale);
  const age = oldAge(scale);
  const summaries = new Map<string, number>();
  let chains = 0;

  /** The mean time of a chain, with the read models' share of it. */
  const run = async (team: string, count: number): Promise<number> => {
    const time = await timed(async () => {
      for (let done = 0; done < count; done++, chains++) {
        const { usage } = await runChain(muster, team);
        summaries.set(team, (summaries.get(team) ?? 0) + usage.model_calls - usage.turns);
      }
      await caughtUp(muster);
    });
    return time / count;
  };
  const prepare = async (team: string, members: number, history: number): Promise<void> => {
    await muster.call('team.apply', relayTeam(team, members));
    await run(team, history);
    summaries.delete(team);
  };

  let [young, old, small, large] = [0, 0, 0, 0];
  await prepare('old', AGENTS.length, age - (blocks * BLOCK) / 2);
  for (let block = 0; block < blocks; block++) {
    await prepare(`young-${block}`, AGENTS.length, YOUNG - BLOCK / 2);
    young += (await run(`young-${block}`, BLOCK)) / blocks;
    old += (await run('old', BLOCK)) / blocks;
  }
  await prepare('small', AGENTS.length, BLOCK);
  await prepare('large', LARGE, BLOCK);
  for (let block = 0; block < blocks; block++) {
    small += (await run('small', BLOCK)) / blocks;
    large += (await run('large', BLOCK)) / blocks;
  }
  requireTurns(await storedTurns(muster), chains);
  await muster.close();
  return { young, old, age: old / young, compactions: summaries.get('old') ?? 0, small, large, size: large / small };
}

export const growth: Section = {
  title: 'Growth',
  async run({ repeats, scale }) {
    const results = await medians(STORE_KINDS, repeats, async (kind) => {
      await using database = await newDatabase(kind);
      await using run = freshProcess<typeof Self>(import.meta.url);
      return await run.call('measure', database.store, scale);
    });
    const row = (title: string, name: keyof Figures): (string | number)[] => [
      title,
      ...results.map(([, figures]) => figures[name]),
    ];
    return table(
      ['one chain in flight', ...STORE_KINDS],
      [
        row(`around a team's chain ${YOUNG}, ms`, 'young'),
        row(`around its chain ${figure(oldAge(scale))}, ms`, 'old'),
        row('later over earlier', 'age'),
        row('compactions in the later window', 'compactions'),
        row(`a team of ${AGENTS.length}, ms`, 'small'),
        row(`a team of ${LARGE}, ms`, 'large'),
        row('larger over smaller', 'size'),
      ],
    );
  },
};
