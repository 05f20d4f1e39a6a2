import { chmodSync, truncateSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchFolder } from '../harness/cleanup.js';
import { POSTGRES_USER } from '../harness/postgres.js';
import { launch, program } from '../harness/programs.js';
import { eventually } from '../harness/waiting.js';

/** A file system in memory that can be filled. It is mounted for one idle process alone, and goes when that does. */
export async function smallDisk(bytes) {
  const mount = scratchFolder();
  chmodSync(mount, 0o755);
  const idle = ['sh', '-c', 'mkdir "$0/data" && touch "$0/ballast" && echo "holder $$" && exec sleep infinity', mount];
  const holder = launch(
    program('bwrap'),
    ['--die-with-parent', '--ro-bind', '/', '/', '--size', String(bytes), '--tmpfs', mount, ...idle],
    POSTGRES_USER,
  );
  const held = await eventually(() => /holder (\d+)/.exec(holder.output()) ?? holder.child.exitCode !== null);
  if (held === true) throw new Error(holder.output());
  const root = `/proc/${held[1]}/root${mount}`;
  const ballast = join(root, 'ballast');
  return {
    folder: join(root, 'data'),
    async fill() {
      const block = Buffer.alloc(16 * 1024 * 1024);
      try {
        for (let written = 0; written <= bytes; written += block.length) await appendFile(ballast, block);
      } catch (error) {
        if (error.code === 'ENOSPC') return;
        throw error;
      }
      throw new Error(`${root} took more than its size.`);
    },
    free: () => truncateSync(ballast),
  };
}
