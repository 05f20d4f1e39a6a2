import { readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { Session } from 'node:inspector/promises';

/** Linux reports CPU time in hundredths of a second. */
const TICK = 10;

function statOf(pid: string): { pid: number; parent: number; ticks: number }[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
    // User and system time, its own and that of its children that have ended.
    return [{ pid: Number(pid), parent: fields[1] ?? 0, ticks: fields.slice(11, 15).reduce((a, b) => a + b) }];
  } catch {
    // It ended after it was listed.
    return [];
  }
}

/** The CPU milliseconds used so far by this process and all that it started, such as its database. */
export function cpuTime(): number {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(statOf);
  const ticksUnder = (pid: number): number =>
    all.reduce((sum, one) => sum + (one.pid === pid ? one.ticks : one.parent === pid ? ticksUnder(one.pid) : 0), 0);
  return ticksUnder(process.pid) * TICK;
}

/** Profiles this process until the result is disposed of. */
export async function startProfile(file: string): Promise<AsyncDisposable> {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.start');
  return {
    async [Symbol.asyncDispose]() {
      const { profile } = await session.post('Profiler.stop');
      await writeFile(file, JSON.stringify(profile));
    },
  };
}
