import type { Section, Settings } from '../section.js';
import { audit } from './audit.js';
import { failover } from './failover.js';
import { flood } from './flood.js';
import { memory } from './memory.js';
import { streaming } from './streaming.js';
import { growth } from './growth.js';
import { relay } from './relay.js';
import { restart } from './restart.js';
import { startup } from './startup.js';
import { tracing } from './tracing.js';
import { tools } from './tools.js';
import { credits } from './credits.js';
import { routines } from './routines.js';
import { bots } from './bots.js';
import { missions } from './missions.js';
import { consolePages } from './console.js';
import { screens } from './screens.js';
import { width } from './width/index.js';

export const SECTIONS = {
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
} satisfies Record<string, Section>;

export type SectionName = keyof typeof SECTIONS;

export const run = (name: SectionName, settings: Settings): Promise<string> => SECTIONS[name].run(settings);
