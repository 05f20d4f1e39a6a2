import { ENTRY } from '../entry.js';
import { limited, MB } from '../limits.js';
import { quoted, shellLine } from '../shell.js';
import { SYSTEM_PATH, type BackEnd, type Confinement } from './back-end.js';
import { isWithin, type View } from './programs.js';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/var/cache/fontconfig'],
  ...['/home/linuxbrew/.linuxbrew/Cellar', '/home/linuxbrew/.linuxbrew/opt', '/home/linuxbrew/.linuxbrew/lib'],
  ...[
    ...['alternatives', 'ld.so.cache', 'passwd', 'group', 'hosts', 'nsswitch.conf', 'localtime', 'os-release'],
    ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/ca-trust', 'pki/tls/certs', 'ca-certificates'],
    ...['crypto-policies', 'fonts', 'X11', 'xdg', 'chromium', 'chromium.d'],
  ].map((name) => `/etc/${name}`),
];

const ISOLATION = [
  ...['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--die-with-parent', '--new-session'],
  ...['--hostname', 'sandbox', '--proc', '/proc', '--dev', '/dev'],
];

/** The first descriptor after the standard streams. */
const FIRST_FD = 3;

export const PROXY_SOCKET = '/run/proxy.sock';

/**
 * A script that becomes bubblewrap. Each folder is opened, checked and bound by its descriptor, so another command
 * that swaps it for a link meanwhile gains nothing. Even bubblewrap's environment is emptied: /proc shows it.
 */
export function bubblewrapScript(
  { mounts, proxy, limits }: Confinement,
  { shown, hidden }: Omit<View, 'path'>,
): string {
  const readable = [...SYSTEM, ...shown.filter((path) => !SYSTEM.some((folder) => isWithin(path, folder)))];
  const covered = hidden.filter((path) => readable.some((folder) => isWithin(path, folder)));
  const uncovered = shown.filter((path) => covered.some((folder) => folder !== path && isWithin(path, folder)));
  const show = (path: string): string[] => ['--ro-bind-try', path, path];
  const options = [
    ...ISOLATION,
    // What is written there is held in memory.
    ...[...(limits.memory > 0 ? ['--size', `${limits.memory * MB}`] : []), '--tmpfs', '/tmp'],
    ...readable.flatMap(show),
    ...covered.flatMap((path) => ['--tmpfs', path]),
    ...uncovered.flatMap(show),
    ...mounts.flatMap(({ path, writable }, at) => [writable ? '--bind-fd' : '--ro-bind-fd', `${FIRST_FD + at}`, path]),
    ...(proxy ? ['--ro-bind', String(proxy), PROXY_SOCKET] : []),
    ...['--remount-ro', '/', '--chdir', '/', '--setenv', 'PATH', SYSTEM_PATH],
  ];
  return [
    'fail() { echo "$1" >&2; exit 1; }',
    'bwrap=$(command -v bwrap) || fail "bwrap was not found"',
    ...mounts.flatMap(({ path }, at) => [
      `cd -P ${quoted(path)} && [ "$PWD" = ${quoted(path)} ] || fail ${quoted(`${path} is missing or is a link`)}`,
      `exec ${FIRST_FD + at}<.`,
    ]),
    // Set inside the new user namespace, the limit on processes counts only this command's.
    `exec /usr/bin/env -i "$bwrap" ${shellLine([...options, ...limited(limits), ...ENTRY])}`,
  ].join('; ');
}

export function bubblewrap(view: View, searchPath: string): BackEnd {
  return {
    proxy: 'socket',
    advice:
      'Install bubblewrap and socat (apt install bubblewrap socat) and allow user namespaces, or set MUSTER_SANDBOX to docker, ssh or host.',
    launch: (confinement) => ({
      argv: ['/bin/sh', '-c', bubblewrapScript(confinement, view)],
      env: { PATH: searchPath },
      inside: { path: view.path, scratch: '/tmp', proxy: confinement.proxy && PROXY_SOCKET },
    }),
  };
}
