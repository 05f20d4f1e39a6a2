import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { partsFor } from './relay.js';

/** How many pieces each of an answer's two tool calls comes in. */
const PIECES = 10;

export interface Listener {
  /** The whole request has arrived. Gives the milliseconds that its answer is to take. */
  asked(team: string): number;
  /** The last byte of the answer has been written. */
  answered(team: string): void;
}

export interface SlowProvider extends Disposable {
  url: string;
  /** From now on it answers without a pause, so that a run which has been measured ends soon. */
  hurry(): void;
}

/** Streams the relay's answers as chat completions, each in evenly spaced pieces. */
export async function startSlowProvider(listener: Listener): Promise<SlowProvider> {
  let isHurried = false;

  async function answer(request: string, response: ServerResponse): Promise<void> {
    const [, agent = '', team = ''] = /You are (\w+), in the team ([\w-]+)/.exec(request) ?? [];
    const [began, duration] = [performance.now(), listener.asked(team)];
    const send = (chunk: object): boolean => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const calls = partsFor({ purpose: 'turn', agent, thread: 'main' }).filter((part) => part.type === 'tool');
    for (const [index, { id, name, arguments: json }] of calls.entries()) {
      const length = Math.ceil(json.length / PIECES);
      for (let piece = 0; piece < PIECES; piece++) {
        const due = began + (duration * (index * PIECES + piece + 1)) / (PIECES * calls.length);
        if (!isHurried) await delay(Math.max(0, due - performance.now()));
        const call = { arguments: json.slice(piece * length, (piece + 1) * length), ...(piece === 0 && { name }) };
        send({ choices: [{ delta: { tool_calls: [{ index, ...(piece === 0 && { id }), function: call }] } }] });
      }
    }
    send({
      choices: [{ delta: {}, finish_reason: 'tool_calls' }],
      usage: { prompt_tokens: 2000, completion_tokens: 240 },
    });
    response.end('data: [DONE]\n\n');
    listener.answered(team);
  }

  const server = createServer((request, response) => void text(request).then((body) => answer(body, response)));
  server.keepAliveTimeout = 60_000;
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    hurry: () => (isHurried = true),
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
