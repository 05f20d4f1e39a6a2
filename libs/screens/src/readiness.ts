import { Refusal } from '#lib/rules';
import type { Sandbox } from '#lib/sandbox';
import { INSTALL, listMissing } from './packages.js';

/** Where a bot's desktop and browser run, and what they may touch. */
export interface Site {
  sandbox: Sandbox;
  /** Kept between starts, with the browser's profile in it. */
  home: string;
  /** The bot's workspace. A screen on the host is not given it, since a sandboxed command can put links there. */
  workspace?: string;
  hosts: string[];
  unguarded: boolean;
  geometry: string;
  /** In MB. */
  leastMemory: number;
}

const MB = 1024 * 1024;
const FREE_KB = 'while read -r name amount _; do [ $name = MemAvailable: ] && echo $amount; done </proc/meminfo; true';

export function cannotStart(reason: string): Refusal {
  return new Refusal('conflict', reason);
}

/** Refuses, before anything of a screen has started, if it could not run there. */
export async function requireReady({ sandbox, home, hosts, leastMemory }: Site, headless: boolean): Promise<void> {
  const { stdout } = await sandbox
    .run({ command: `${listMissing(headless, sandbox.confines)}; ${FREE_KB}`, folder: home, hosts, timeout: 30_000 })
    .catch((error: Error) => Promise.reject(cannotStart(`The sandbox cannot hold a screen. ${error.message}`)));
  const [missing = '', kilobytes] = stdout.split('\n');
  if (missing) {
    const where = sandbox.confines ? `The sandbox (${sandbox.kind})` : 'The server';
    const advice =
      sandbox.kind === 'docker' || sandbox.kind === 'ssh' ? 'install them there' : 'run "muster screen install"';
    const names = missing.trim().replaceAll(' ', ', ');
    throw cannotStart(`${where} lacks these programs: ${names}. The operator can ${advice}: ${INSTALL}`);
  }
  // Only Node's own figure counts the container's limit, and it says nothing of another machine.
  const free = Math.floor((sandbox.kind === 'ssh' ? Number(kilobytes) * 1024 : process.availableMemory()) / MB);
  if (free < leastMemory)
    throw cannotStart(
      `Only ${free} MB of memory are free, and min_free_memory_mb asks for ${leastMemory}. Stop another screen, add memory or lower the setting.`,
    );
}
