import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { freshProcess } from '../machine/fresh-process.js';
import { medians, table, type Section } from '../section.js';
import { inProcess } from '../systems/muster.js';
import { throughput, WARM_UP } from '../workload.js';
import type * as Self from './tracing.js';

const SHARES = { off: 0, '10% of chains': 0.1, 'every chain': 1 };

export async function measure(env: Record<string, string>, seconds: number): Promise<{ rate: number; cpu: number }> {
  await using system = await inProcess('embedded', env);
  await throughput(system, WARM_UP * seconds);
  const { rate, cpu } = await throughput(system, 2 * seconds);
  return { rate, cpu };
}

export const tracing: Section = {
  title: 'The embedded relay with tracing',
  async run({ repeats, duration }) {
    let exports = 0;
    await using collector = createServer((request, response) => {
      exports++;
      request.resume().on('end', () => response.end());
    });
    await once(collector.listen(0, '127.0.0.1'), 'listening');
    const results = await medians(Object.keys(SHARES) as (keyof typeof SHARES)[], repeats, async (name) => {
      const env = {
        OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `http://127.0.0.1:${(collector.address() as AddressInfo).port}/v1/traces`,
        OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
        OTEL_TRACES_SAMPLER_ARG: String(SHARES[name]),
      };
      exports = 0;
      await using run = freshProcess<typeof Self>(import.meta.url);
      const figures = await run.call('measure', name === 'off' ? {} : env, duration);
      if (exports > 0 === (name === 'off'))
        throw new Error(`With tracing ${name}, ${exports} batches of spans arrived.`);
      return figures;
    });
    const untraced = results[0]?.[1].rate ?? NaN;
    const rows = results.map(([name, { rate, cpu }]) => [name, rate, `${(rate / untraced).toFixed(2)}×`, cpu]);
    return table(['tracing', 'turns/s', 'over no tracing', 'CPU ms a turn'], rows);
  },
};
