import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Refusal } from '#lib/rules';
import type { Page } from '../log.js';

/** What the worker sends: the next page, the flaw that it stopped at, or null at the end. */
export type News = Page | Pick<Refusal, 'code' | 'message' | 'details'> | null;

const PAGES_AHEAD = 8;

/** All the pages of an export. Checking them takes about as long as replaying them, so another thread does it. */
export async function* readAhead(path: string): AsyncGenerator<Page> {
  const worker = new Worker(new URL('reading-worker.js', import.meta.url), { workerData: path });
  try {
    for (let asked = 0; asked < PAGES_AHEAD; asked++) worker.postMessage('more');
    for await (const [news] of on(worker, 'message') as AsyncIterable<[News]>) {
      if (!news) return;
      if ('code' in news) throw new Refusal(news.code, news.message, news.details);
      worker.postMessage('more');
      yield news;
    }
  } finally {
    await worker.terminate();
  }
}
