import type { StdioOptions } from 'node:child_process';
import { openSync, readdirSync, readFileSync } from 'node:fs';

const CLOSES_ON_EXEC = 0o2000000;

let stdio: StdioOptions | undefined;

function isPassedOn(fd: number): boolean {
  try {
    const [, flags = ''] = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${fd}`, 'utf8')) ?? [];
    return (parseInt(flags, 8) & CLOSES_ON_EXEC) === 0;
  } catch {
    return false;
  }
}

/** Three pipes and nothing else. On Linux, Node passes on some files that it was started with, so those are covered. */
export function pipesOnly(): StdioOptions {
  if (stdio) return stdio;
  const open = process.platform === 'linux' ? readdirSync('/proc/self/fd').map(Number) : [];
  const inherited = open.filter((fd) => fd > 2 && isPassedOn(fd));
  const cover = openSync('/dev/null', 'r');
  return (stdio = Array.from({ length: Math.max(2, ...inherited) + 1 }, (_, fd) =>
    fd <= 2 ? 'pipe' : inherited.includes(fd) ? cover : 'ignore',
  ));
}
