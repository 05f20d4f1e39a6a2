// npm run simulate -- [FIRST[-LAST]] [--without MECHANISM] [--json] [--log]
import { register } from 'node:module';
import { parseArgs } from 'node:util';
import { MECHANISMS } from './mechanisms.mjs';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { without: { type: 'string' }, json: { type: 'boolean' }, log: { type: 'boolean' } },
});
const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(positionals[0] ?? '1-200') ?? [];
const removal = options.without === undefined ? [] : MECHANISMS[options.without]?.edits;
if (!(Number(first) <= Number(last)) || !removal) {
  console.error(`Give a seed or a range, such as 1-200. --without takes: ${Object.keys(MECHANISMS).join(', ')}.`);
  process.exit(2);
}

register('./hooks.mjs', import.meta.url, { data: removal });
const { realNow } = await import('./world.mjs');
const { simulate } = await import('./story.mjs');

const began = realNow();
const totals = { seeds: 0, failed: 0, events: 0, faults: 0 };
for (let seed = Number(first); seed <= Number(last); seed++) {
  const { broken, logs, digest, faults } = await simulate(seed);
  const types = {};
  for (const { name, events } of logs) {
    for (const { seq, type, time, cause, chain, data } of events) {
      types[type] = (types[type] ?? 0) + 1;
      if (options.log) console.log(name, seq, type, new Date(time), JSON.stringify({ cause, chain, ...data }));
    }
    totals.events += events.length;
  }
  totals.seeds++;
  totals.faults += faults;
  if (broken.length > 0) totals.failed++;
  if (options.json) console.log(JSON.stringify({ seed, digest, broken, types }));
  else for (const { promise, detail } of broken) console.log(`Seed ${seed} breaks "${promise}": ${detail}`);
  if (broken.some(({ promise }) => promise === MECHANISMS[options.without]?.breaks)) break;
}
const { seeds, failed, events, faults } = totals;
const seconds = Math.round((realNow() - began) / 1000);
console.error(`${seeds} seeds, ${events} events and ${faults} faults in ${seconds} s: ${failed} failed.`);
process.exitCode = failed > 0 ? 1 : 0;
