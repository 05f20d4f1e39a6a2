import { shellLine } from '../shell.js';
import type { BackEnd } from './back-end.js';
import { bubblewrapScript, PROXY_SOCKET } from './bubblewrap.js';

export interface SshSettings {
  /** As ssh takes it: an alias, `user@host` or `ssh://user@host:port`. */
  destination: string;
  /** In place of the user's own configuration file. */
  config: string | undefined;
  /** Folders of the other machine to show read-only. */
  shown: string[];
}

/** A shared connection would outlive the command, which ends only because its connection does. */
const OPTIONS = [
  ...['BatchMode=yes', 'ConnectTimeout=10', 'ServerAliveInterval=15', 'ControlPath=none', 'LogLevel=ERROR'],
  ...['ForwardAgent=no', 'ForwardX11=no', 'ExitOnForwardFailure=yes'],
].flatMap((option) => ['-o', option]);

/** sshd leaves a forwarded socket behind. A running command keeps its own through its mount. */
const SWEEP = `find /tmp -maxdepth 1 -type s -user "$(id -u)" -name 'muster-*.sock' -mmin +5 -delete; `;

/** Bubblewrap on another machine, which has the workspaces at the same path. */
export function ssh({ destination, config, shown }: SshSettings, env: Record<string, string | undefined>): BackEnd {
  return {
    proxy: 'socket',
    advice: `Check that \`ssh ${destination}\` needs no password, and that the machine has bubblewrap, socat and the workspaces at the same path.`,
    launch(confinement) {
      const socket = confinement.proxy ? `/tmp/${confinement.id}.sock` : undefined;
      const script = (socket ? SWEEP : '') + bubblewrapScript({ ...confinement, proxy: socket }, { shown, hidden: [] });
      const client = ['ssh', '-T', ...OPTIONS, ...(config ? ['-F', config] : [])];
      const forward = socket ? ['-R', `${socket}:${confinement.proxy}`] : [];
      return {
        argv: [...client, ...forward, '--', destination, `exec ${shellLine(['/bin/sh', '-c', script])}`],
        env,
        inside: { path: shown.map((folder) => `${folder}/bin`), scratch: '/tmp', proxy: socket && PROXY_SOCKET },
      };
    },
  };
}
