import { startProfile } from '../machine/cpu.js';
import { freshProcess } from '../machine/fresh-process.js';
import { figure, medians, percentile, table, type Section, type Settings } from '../section.js';
import { SYSTEMS, type SystemName } from '../systems/index.js';
import { requireTurns, runLanes, throughput, WARM_UP } from '../workload.js';
import type * as Self from './relay.js';

const COLUMNS = {
  rate: 'turns/s',
  cpu: 'CPU ms a turn',
  p50: 'chain p50, ms',
  p99: 'chain p99, ms',
  bytes: 'bytes a turn',
};

type Figures = Record<keyof typeof COLUMNS, number>;

export async function measure(name: SystemName, { duration, profile }: Settings): Promise<Figures> {
  await using system = await SYSTEMS[name].open();
  const warmUp = await throughput(system, WARM_UP * duration);
  const profiler = profile && SYSTEMS[name].kind === 'in process' ? await startProfile(`${name}.cpuprofile`) : null;
  const { chains, rate, cpu } = await throughput(system, duration);
  await profiler?.[Symbol.asyncDispose]();
  const times = await runLanes(system, 1, duration);
  await system.caughtUp?.();
  const { turns, bytes } = await system.stored();
  requireTurns(turns, warmUp.chains + chains + times.length);
  return { rate, cpu, p50: percentile(times, 0.5), p99: percentile(times, 0.99), bytes: bytes / turns };
}

export const relay: Section = {
  title: 'The relay',
  async run(settings) {
    const results = await medians(settings.systems, settings.repeats, async (name) => {
      await using run = freshProcess<typeof Self>(import.meta.url, { offline: SYSTEMS[name].offline });
      return await run.call('measure', name, settings);
    });
    const peers = results.filter(([name]) => SYSTEMS[name].kind === 'peer').map(([, figures]) => figures);
    const cell = (figures: Figures, column: keyof Figures): string => {
      if (peers.length === 0) return figure(figures[column]);
      const best = (column === 'rate' ? Math.max : Math.min)(...peers.map((peer) => peer[column]));
      return `${figure(figures[column])} (${(figures[column] / best).toFixed(2)}×)`;
    };
    const columns = Object.keys(COLUMNS) as (keyof Figures)[];
    const rows = results.map(([name, figures]) => [SYSTEMS[name].title, ...columns.map((one) => cell(figures, one))]);
    const note = peers.length > 0 ? "\n\nIn brackets: the figure over the best peer's in that column." : '';
    return table(['system', ...Object.values(COLUMNS)], rows) + note;
  },
};
