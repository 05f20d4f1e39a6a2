import { randomBytes } from 'node:crypto';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { InvalidArgumentError, Option, program } from 'commander';
import type { Section, Settings } from './section.js';
import { audit } from './sections/audit.js';
import { failover } from './sections/failover.js';
import { flood } from './sections/flood.js';
import { memory } from './sections/memory.js';
import { streaming } from './sections/streaming.js';
import { growth } from './sections/growth.js';
import { relay } from './sections/relay.js';
import { restart } from './sections/restart.js';
import { startup } from './sections/startup.js';
import { tracing } from './sections/tracing.js';
import { tools } from './sections/tools.js';
import { credits } from './sections/credits.js';
import { routines } from './sections/routines.js';
import { bots } from './sections/bots.js';
import { missions } from './sections/missions.js';
import { consolePages } from './sections/console.js';
import { screens } from './sections/screens.js';
import { width } from './sections/width/index.js';
import { SYSTEM_NAMES } from './systems/index.js';

const SECTIONS: Record<string, Section> = {
  relay,
  streaming,
  flood,
  memory,
  growth,
  width,
  restart,
  audit,
  tracing,
  failover,
  startup,
  tools,
  credits,
  routines,
  bots,
  missions,
  console: consolePages,
  screens,
};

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

for (const [name, section] of Object.entries(SECTIONS)) {
  if (settings.sections.includes(name)) console.log(`\n## ${section.title}\n\n${await section.run(settings)}`);
}
