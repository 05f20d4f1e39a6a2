import { homedir } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import { SettingError, type Environment } from '#lib/settings';
import { SYSTEM_PATH, type BackEnd } from './back-ends/back-end.js';
import { bubblewrap } from './back-ends/bubblewrap.js';
import { docker } from './back-ends/docker.js';
import { host } from './back-ends/host.js';
import { viewOf, type View } from './back-ends/programs.js';
import { seatbelt } from './back-ends/seatbelt.js';
import { ssh } from './back-ends/ssh.js';

const KINDS = ['system', 'docker', 'ssh', 'host'] as const;
const DEFAULT_IMAGE = 'node:24';

export type SandboxKind = (typeof KINDS)[number];

/** Checks the operator's choice. The back end is made on first use, when the folders to hide exist. */
export function chosenBackEnd(env: Environment, hidden: string[]): { kind: SandboxKind; make: () => BackEnd } {
  const kind = KINDS.find((known) => known === (env.MUSTER_SANDBOX || 'system'));
  if (!kind) throw new SettingError(`MUSTER_SANDBOX takes ${KINDS.join(', ')}, not "${env.MUSTER_SANDBOX}".`);
  const shown = env.MUSTER_SANDBOX_PATHS?.split(delimiter).filter(Boolean) ?? [];
  const relative = shown.find((path) => !isAbsolute(path));
  if (relative) throw new SettingError(`MUSTER_SANDBOX_PATHS takes absolute paths, not "${relative}".`);
  const destination = env.MUSTER_SANDBOX_SSH ?? '';
  if (kind === 'ssh' && !destination)
    throw new SettingError('MUSTER_SANDBOX=ssh needs MUSTER_SANDBOX_SSH, such as ssh://muster@build-1:22.');

  const searchPath = env.PATH ?? process.env.PATH ?? SYSTEM_PATH;
  // Images often keep the application, and its secrets, under /usr/src.
  const view = (): View => viewOf(searchPath, shown, [...hidden, homedir(), '/usr/src']);
  const client = { ...process.env, ...env };
  const makers = {
    system: () => (process.platform === 'darwin' ? seatbelt(view()) : bubblewrap(view(), searchPath)),
    docker: () => docker(env.MUSTER_SANDBOX_IMAGE || DEFAULT_IMAGE, client),
    ssh: () => ssh({ destination, config: env.MUSTER_SANDBOX_SSH_CONFIG, shown }, client),
    host: () => host(searchPath),
  };
  return { kind, make: makers[kind] };
}
