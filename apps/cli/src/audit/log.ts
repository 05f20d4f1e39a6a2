import type { Command } from 'commander';
import type { TimelineEntry, TimelineRequest } from '#lib/api';
import { UsageError } from '../failure.js';
import { count, jsonText, paint, print, wantsJson } from '../output.js';
import { whenInterrupted } from '../signals.js';
import type { Source } from './source.js';
import { Columns } from './timeline.js';

export interface LogOptions extends Pick<TimelineRequest, 'agent' | 'type' | 'chain' | 'since' | 'until'> {
  all?: boolean;
  follow?: boolean;
}

const POLL_SECONDS = 15;

/** A misspelt name would give an empty timeline, which reads as "it did nothing". People are not on any list. */
async function requireMember(source: Source, agent: string): Promise<void> {
  const [{ listed }, { fold }] = await Promise.all([import('#lib/json'), import('#lib/team')]);
  const names = new Set<string>();
  for await (const entries of pagesOf(source, { type: 'member.added' }))
    for (const { data } of entries) names.add((data as { name: string }).name);
  if (agent.startsWith('user:') || [...names].some((name) => fold(name) === fold(agent))) return;
  throw new UsageError(`${source.team} never had a member ${JSON.stringify(agent)}. Members: ${listed(names)}.`);
}

async function* pagesOf(source: Source, options: LogOptions): AsyncGenerator<TimelineEntry[]> {
  const { agent, type, chain, since, until, follow } = options;
  const { client, team } = source;
  if (follow && (!client || until !== undefined))
    throw new UsageError('--follow goes with neither --file nor --until.');
  const signal = follow ? whenInterrupted() : undefined;
  let isEmpty = true;
  for (let after = 0; !signal?.aborted;) {
    const page = await source.ask('audit.log', { agent, type, chain, since, until, after, limit: 1000 });
    isEmpty &&= page.items.length === 0;
    yield page.items;
    after = page.through;
    if (page.next !== null) continue;
    if (!follow) return isEmpty && agent !== undefined ? requireMember(source, agent) : undefined;
    await client
      ?.call('event.list', { team, after, limit: 1, wait: POLL_SECONDS }, { signal })
      .catch((error: unknown) => signal?.aborted || Promise.reject(error as Error));
  }
}

/** A list, written as it comes. A followed log has no end, so it is JSON Lines. */
async function printJson(pages: AsyncGenerator<TimelineEntry[]>, follow: boolean | undefined): Promise<void> {
  let opening = '[';
  for await (const entries of pages) {
    for (const entry of entries) {
      process.stdout.write(follow ? `${jsonText(entry)}\n` : `${opening}\n${jsonText(entry)}`);
      opening = ',';
    }
  }
  if (!follow) print(opening === '[' ? '[]' : '\n]');
}

export async function printLog(source: Source, _: string[], options: LogOptions, command: Command): Promise<void> {
  const pages = pagesOf(source, options);
  if (wantsJson(command)) return printJson(pages, options.follow);
  const columns = new Columns();
  const showsAll = options.all === true || options.type !== undefined;
  let [shown, hidden] = [0, 0];
  for await (const all of pages) {
    const entries = all.filter(({ tone }) => showsAll || tone !== 'bookkeeping');
    hidden += all.length - entries.length;
    columns.fit(entries);
    shown += entries.length;
    if (entries.length > 0) print(entries.map((entry) => columns.headed(entry)).join('\n'));
  }
  if (options.follow) return;
  if (shown + hidden === 0) print('No event fits.');
  if (hidden > 0) print(paint('dim', `\n${count(hidden, 'event')} of bookkeeping left out. --all shows them.`));
}
