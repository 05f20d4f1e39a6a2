import type { Mount } from '../command.js';
import type { Inside } from '../entry.js';
import type { Limits } from '../limits.js';

/** What a command may touch. */
export interface Confinement {
  /** A name that no other command has. */
  id: string;
  mounts: Mount[];
  /** Its own empty folder on this machine. */
  scratch: string;
  /** Where its proxy listens on this machine, if it has one. */
  proxy: string | number | undefined;
  limits: Limits;
}

export interface Launch {
  /** Runs `ENTRY` in confinement. */
  argv: string[];
  /** For that program. */
  env: Record<string, string | undefined>;
  inside: Inside;
  /** What to run to end the command, where killing the program's process group is not enough. */
  stop?: string[];
}

export interface BackEnd {
  /** How its commands reach their proxy. Without one, nothing holds them to their hosts. */
  proxy?: 'socket' | 'port';
  /** What to do when it does not start. */
  advice: string;
  launch(confinement: Confinement): Launch;
}

export const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin';
