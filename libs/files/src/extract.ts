import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Extract, Source } from './extracting.js';

const TIME = 30_000;
const HEAP_MB = 512;

const WORKER = `
  import('node:worker_threads').then(async ({ parentPort, workerData: { from, source } }) => {
    const [{ createRequire }, { pathToFileURL }] = await Promise.all([import('node:module'), import('node:url')]);
    const { extractHere } = await import(pathToFileURL(createRequire(from).resolve('#lib/files')));
    parentPort.postMessage(await extractHere(source));
  });`;

/** Two documents are read at a time. */
const lanes: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()];

/** The readable text of a PDF or a web page. A stranger's document can take any time and memory, so it gets a thread. */
export function extract(source: Source, signal?: AbortSignal): Promise<Extract> {
  const extracted = (lanes.shift() ?? Promise.resolve()).then(() => inWorker(source, signal));
  lanes.push(extracted.catch(() => undefined));
  return extracted;
}

async function inWorker(source: Source, signal: AbortSignal | undefined): Promise<Extract> {
  signal?.throwIfAborted();
  const worker = new Worker(WORKER, {
    eval: true,
    workerData: { from: import.meta.url, source },
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  }).on('error', () => undefined);
  const timeout = AbortSignal.timeout(TIME);
  try {
    const waiting = { signal: AbortSignal.any([timeout, ...(signal ? [signal] : [])]) };
    return ((await once(worker, 'message', waiting)) as [Extract])[0];
  } catch (error) {
    const why = timeout.aborted ? `it took more than ${TIME / 1000} seconds.` : (error as Error).message;
    throw new Error(`The ${source.type === 'pdf' ? 'PDF' : 'page'} cannot be read: ${why}`, { cause: error });
  } finally {
    await worker.terminate();
  }
}
