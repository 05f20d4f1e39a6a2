import { ENTRY } from '../entry.js';
import { SYSTEM_PATH, type BackEnd } from './back-end.js';
import { isWithin, type View } from './programs.js';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes'],
  ...['/Library/Apple', '/Library/Developer', '/Applications/Xcode.app', '/nix/store'],
  ...['/opt/homebrew/Cellar', '/opt/homebrew/opt', '/opt/homebrew/lib', '/opt/homebrew/etc/openssl@3'],
  ...['/private/etc/ssl', '/private/var/db/timezone', '/private/var/db/dyld', '/private/var/select'],
];

/** Of two rules that match, the later one counts. */
const BASE = `
  (version 1)
  (deny default)
  (allow process-exec process-fork file-read-metadata)
  (allow signal process-info* (target same-sandbox))
  (allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
    (sysctl-name "kern.version" "kern.hostname" "kern.argmax" "kern.maxfilesperproc" "kern.usrstack64"))
  (allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
  (allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero"))
  (allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))`;

/** The sandbox of macOS. Paths go in as parameters, so none is ever read as part of the profile. */
export function seatbelt({ shown, hidden, path }: View): BackEnd {
  const readable = [...SYSTEM, ...shown];
  return {
    proxy: 'port',
    advice: 'Check that /usr/bin/sandbox-exec works, or set MUSTER_SANDBOX to docker, ssh or host.',
    launch({ mounts, scratch, proxy }) {
      const covered = hidden.filter((secret) => readable.some((folder) => isWithin(secret, folder)));
      const rules = [
        ...readable.map((folder) => ['allow file-read*', folder]),
        ...covered.map((folder) => ['deny file-read-data', folder]),
        ...mounts.map((mount) => [
          `allow file-read* file-read-data${mount.writable ? ' file-write*' : ''}`,
          mount.path,
        ]),
        ['allow file-read* file-write*', scratch],
      ];
      const profile = [
        BASE,
        ...rules.map(([rule], at) => `(${rule} (subpath (param "P${at}")))`),
        proxy ? `(allow network-outbound (remote ip "localhost:${proxy}"))` : '',
      ].join('\n');
      const parameters = rules.flatMap(([, folder], at) => ['-D', `P${at}=${folder}`]);
      return {
        argv: ['/usr/bin/sandbox-exec', '-p', profile, ...parameters, ...ENTRY],
        env: { PATH: SYSTEM_PATH },
        inside: { path, scratch, proxy },
      };
    },
  };
}
