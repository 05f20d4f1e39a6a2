import { randomBytes } from 'node:crypto';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { InvalidArgumentError, Option, program } from 'commander';
import { freshProcess } from './machine/fresh-process.js';
import type { Settings } from './section.js';
import { SECTIONS, type SectionName } from './sections/index.js';
import type * as Sections from './sections/index.js';
import { SYSTEM_NAMES } from './systems/index.js';

function positive(text: string): number {
  if (!(Number(text) > 0 && Number.isFinite(Number(text)))) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}

function someOf(flags: string, description: string, all: string[]): Option {
  return new Option(flags, description).choices(all).default(all, 'all');
}

const settings = program
  .name('npm run bench --')
  .addOption(someOf('--sections <names...>', 'what to measure', Object.keys(SECTIONS)))
  .addOption(someOf('--systems <names...>', 'what runs the relay', SYSTEM_NAMES))
  .option('--duration <seconds>', 'how long throughput is measured', positive, 5)
  .option('--repeats <count>', 'the runs that each median is taken over', positive, 3)
  .option('--scale <factor>', 'multiplies the length of the long histories', positive, 1)
  .option('--seed <word>', 'what the names and choices of `width` are drawn from', randomBytes(4).toString('hex'))
  .option('--profile', "write bench/<system>.cpuprofile for the throughput phase of Muster's in-process runs", false)
  .parse()
  .opts<Settings & { sections: string[] }>();

const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), load ${loadavg()[0]?.toFixed(1)} at the start`;
console.log(`Node ${process.versions.node}, ${machine}. Medians of ${settings.repeats}.`);

// Each has its own process, so that it inherits no garbage or timers, and its failure does not end the others.
for (const name of Object.keys(SECTIONS) as SectionName[]) {
  if (!settings.sections.includes(name)) continue;
  await using section = freshProcess<typeof Sections>(import.meta.resolve('./sections/index.js'), { env: process.env });
  const results = await section.call('run', name, settings).catch(() => {
    process.exitCode = 1;
    return 'This section failed. The cause is on stderr.';
  });
  console.log(`\n## ${SECTIONS[name].title}\n\n${results}`);
}
