import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compressSync } from 'snappy';
import { linesOf } from '#lib/log';

/** Changes the text of stored events behind the server's back, and leaves their hashes as they were. */
export async function editStored(store, from, to) {
  for (const commit of await store.sql`SELECT stream, first_seq, events FROM commits`) {
    const text = linesOf(commit).join('\n');
    if (!text.includes(from)) continue;
    await store.sql`
      UPDATE commits SET events = ${compressSync(text.replaceAll(from, to))}
      WHERE stream = ${commit.stream} AND first_seq = ${commit.first_seq}`;
  }
}

/** All that a server's data folder holds: its files as they are, and the events, which lie compressed in them. */
export async function storedText({ server }) {
  const files = readdirSync(server.config.data, { withFileTypes: true }).filter((entry) => entry.isFile());
  const commits = await server.muster.parts.store.sql`SELECT first_seq, events FROM commits`;
  return [
    ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')),
    ...commits.flatMap(linesOf),
  ].join();
}
