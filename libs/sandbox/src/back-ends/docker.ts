import { ENTRY } from '../entry.js';
import { MB } from '../limits.js';
import type { BackEnd } from './back-end.js';
import { PROXY_SOCKET } from './bubblewrap.js';

const ISOLATION = [
  ...['--rm', '--interactive', '--init', '--network=none', '--cap-drop=ALL', '--security-opt=no-new-privileges'],
  ...['--read-only', '--tmpfs=/tmp:exec', '--pull=never', '--entrypoint='],
];

/** Docker reads this option as a line of CSV. */
function bind(source: string, target: string, writable = false): string {
  const fields = ['type=bind', `source=${source}`, `target=${target}`, ...(writable ? [] : ['readonly'])];
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join()}`;
}

/** A fresh container for each command. */
export function docker(image: string, env: Record<string, string | undefined>): BackEnd {
  return {
    proxy: 'socket',
    advice: `Check that Docker runs on this machine, and fetch the image with \`docker pull ${image}\`.`,
    launch: ({ id, mounts, proxy, limits }) => ({
      argv: [
        ...['docker', 'run', ...ISOLATION, `--name=${id}`, `--user=${process.getuid?.()}:${process.getgid?.()}`],
        ...[`--memory=${limits.memory * MB}`, `--pids-limit=${limits.processes || -1}`],
        `--ulimit=fsize=${limits.fileSize * MB || -1}`,
        ...mounts.map(({ path, writable }) => bind(path, path, writable)),
        ...(proxy ? [bind(String(proxy), PROXY_SOCKET)] : []),
        ...[image, ...ENTRY],
      ],
      env,
      inside: { path: [], scratch: '/tmp', proxy: proxy && PROXY_SOCKET, bridge: 'node' },
      stop: ['docker', 'rm', '--force', id],
    }),
  };
}
