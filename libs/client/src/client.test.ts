import { jest } from '@jest/globals';
import { MusterClient } from './client.js';

afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

it('reconnects from its last event when a stream falls silent, and not while comments arrive', async () => {
  jest.useFakeTimers();
  const streams = [];
  jest.spyOn(globalThis, 'fetch').mockImplementation(async (url) => {
    const start = (stream) => streams.push({ url, send: (text) => stream.enqueue(new TextEncoder().encode(text)) });
    return new Response(new ReadableStream({ start }));
  });
  const events = new MusterClient({ url: 'http://127.0.0.1', token: 'token' }).follow({ team: 'desk' });
  const first = events.next();
  await jest.advanceTimersByTimeAsync(0);
  streams[0].send('id: 7\ndata: {"seq":7}\n\n');
  expect((await first).value).toEqual({ seq: 7 });

  const second = events.next();
  for (let comments = 0; comments < 10; comments++) {
    await jest.advanceTimersByTimeAsync(15_000);
    streams[0].send(': still here\n\n');
  }
  expect(streams).toHaveLength(1);
  await jest.advanceTimersByTimeAsync(61_000);
  expect(streams[1].url).toMatch(/after=7$/);
  streams[1].send('id: 8\ndata: {"seq":8}\n\n');
  expect((await second).value).toEqual({ seq: 8 });
  await events.return();
});
