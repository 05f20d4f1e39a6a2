// The thread that `readAhead` starts. It sends a page each time that it is asked for one.
import { on } from 'node:events';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { Refusal } from '#lib/rules';
import { ExportFile } from './export-file.js';
import type { News } from './reading-ahead.js';

const port = parentPort as MessagePort;
const send = (news: News): void => port.postMessage(news);
const asks = on(port, 'message');

try {
  const file = await ExportFile.open(workerData as string);
  for await (const { from, lines, head } of file.readHere()) {
    await asks.next();
    send({ from, lines, head });
  }
  send(null);
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  send({ code: error.code, message: error.message, details: error.details });
}
