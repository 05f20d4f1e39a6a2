import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { atEnd } from './cleanup.js';

/**
 * A provider's HTTP endpoint on loopback. `reply` gets each request and its number, and gives `{ status, headers, body }`
 * or `{ events, then }`, where `then` is how the stream goes on: `end`, `break` or `stall`.
 */
export async function endpoint(reply) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = incoming.method === 'POST' ? await json(incoming) : undefined;
    const request = { path: incoming.url, headers: incoming.headers, body, closed: false };
    response.on('close', () => (request.closed = true));
    const answer = await reply(request, requests.push(request) - 1);
    const { status = 200, headers, events, then = 'end' } = answer;
    response.writeHead(status, { 'content-type': events ? 'text/event-stream' : 'application/json', ...headers });
    if (!events) return response.end(JSON.stringify(answer.body ?? {}));
    response.write(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''), () => {
      if (then === 'end') response.end();
      if (then === 'break') response.socket.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  atEnd(close);
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, close };
}

/** Answers in this order, and then the last one again. */
export function inOrder(...replies) {
  return (_, at) => replies[Math.min(at, replies.length - 1)];
}

export function refusal(status, error, headers) {
  return {
    status,
    headers,
    body: { type: 'error', error: { type: 'error', code: status, status: 'ERROR', ...error } },
  };
}

/** Streamed chat completions. A delta may be given as bare text. */
export function chat(deltas, finish = 'stop', usage = { prompt_tokens: 100, completion_tokens: 10 }) {
  const chunks = [deltas].flat().map((delta) => ({ choices: [{ delta: delta.length ? { content: delta } : delta }] }));
  return { events: [...chunks, { choices: [{ delta: {}, finish_reason: finish }], usage }] };
}

export function toolDelta(index, id, name, fragment, rest) {
  return { tool_calls: [{ index, id, function: { name, arguments: fragment }, ...rest }] };
}

/** Anthropic's messages. Each block is its start, followed by its deltas. */
export function claude(blocks, stop_reason = 'end_turn', usage = { input_tokens: 100 }) {
  const content = blocks.flatMap(([content_block, ...deltas], index) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]);
  return {
    events: [
      { type: 'message_start', message: { id: 'msg_1', role: 'assistant', usage } },
      ...content,
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 10 } },
      { type: 'message_stop' },
    ],
  };
}

/** OpenAI's responses, made of whole output items. */
export function responses(items) {
  const output = items.flatMap((item, output_index) => [
    { type: 'response.output_item.added', output_index, item },
    ...(item.text ? [{ type: 'response.output_text.delta', output_index, item_id: item.id, delta: item.text }] : []),
    { type: 'response.output_item.done', output_index, item: { ...item, status: 'completed' } },
  ]);
  const usage = { input_tokens: 100, input_tokens_details: { cached_tokens: 60 }, output_tokens: 10 };
  return { events: [...output, { type: 'response.completed', response: { usage } }] };
}

export function gemini(parts) {
  const usageMetadata = {
    promptTokenCount: 100,
    cachedContentTokenCount: 60,
    candidatesTokenCount: 4,
    thoughtsTokenCount: 6,
  };
  return {
    events: [
      { candidates: [{ content: { role: 'model', parts } }] },
      { candidates: [{ content: { role: 'model', parts: [] }, finishReason: 'STOP' }], usageMetadata },
    ],
  };
}

export const KEY = 'sk-planted-4f9c1e7b2a';

/** For each kind of provider: the variables that point it at `url`, and an answer that is just `text`. */
export const PROVIDERS = {
  anthropic: {
    env: (url) => ({ ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url }),
    says: (text, usage) =>
      claude(
        [
          [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ],
        ],
        'end_turn',
        usage,
      ),
  },
  openai: {
    env: (url) => ({ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1` }),
    says: (text) => responses([{ type: 'message', id: 'msg_1', text }]),
  },
  google: {
    env: (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url }),
    says: (text) => gemini([{ text }]),
  },
  compatible: {
    env: (url) => ({ MUSTER_COMPATIBLE_KEY: KEY, MUSTER_COMPATIBLE_URL: `${url}/v1/` }),
    says: (text) => chat(text),
  },
};
