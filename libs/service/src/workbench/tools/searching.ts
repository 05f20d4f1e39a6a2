import { basename } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { RE2JS } from 're2js';
import { asText, type Folder } from '#lib/files';
import { excerpt } from '#lib/json';
import { isRefusal } from '#lib/rules';

const MOST_MATCHES = 100;
const MOST_BYTES = 4 * 1024 * 1024;
/** How long it keeps the server's thread at a time, in milliseconds. */
const SLICE = 5;

export interface Search {
  pattern: string;
  path?: string;
  names?: string;
}

function globOf(names: string): RE2JS {
  const signs: Record<string, string> = { '*': '.*', '?': '.', '{': '(?:', '}': ')', ',': '|' };
  return RE2JS.compile([...basename(names)].map((sign) => signs[sign] ?? RE2JS.quote(sign)).join(''));
}

/** RE2 takes linear time, so no pattern that a model writes can hang the server. */
export async function searchFiles(folder: Folder, search: Search, signal: AbortSignal): Promise<string> {
  const { path = '.', names } = search;
  const [pattern, glob] = [RE2JS.compile(search.pattern), globOf(names || '*')];
  const matches: string[] = [];
  const large: string[] = [];

  async function look(file: string, size: number): Promise<boolean> {
    if (size > MOST_BYTES) return large.push(file) > 0;
    const data = await folder.read(file, MOST_BYTES).catch(() => undefined);
    const content = data && asText(data);
    if (!content) return true;
    let since = performance.now();
    for (const [at, line] of content.split(/\r?\n/).entries()) {
      if (performance.now() - since > SLICE) since = await breathe(0, { signal }).then(() => performance.now());
      const match = pattern.matcher(line);
      if (!match.find()) continue;
      const shown = excerpt(line.slice(Math.max(0, match.start() - 150)), 300);
      if (matches.push(`${file}:${at + 1}: ${shown}`) > MOST_MATCHES) return false;
    }
    return true;
  }

  const size = await folder
    .open(path, (_, stats) => Promise.resolve(stats.size))
    .catch((error: unknown) => {
      if (!isRefusal(error, 'invalid')) throw error;
    });
  if (size !== undefined) await look(path, size);
  else {
    await folder.walk(path, ({ path, stats }) => {
      signal.throwIfAborted();
      return !stats.isFile() || !glob.matches(basename(path)) || look(path, stats.size);
    });
  }
  if (matches.length > MOST_MATCHES) matches[MOST_MATCHES] = '[There are more. Narrow the search.]';
  const note = large.length > 0 ? `\n[Not searched, being over 4 MiB: ${excerpt(large.join(', '), 500)}]` : '';
  return (matches.join('\n') || 'No line matches.') + note;
}
