import { Readable } from 'node:stream';
import { MOST_CHARACTERS } from './answer-stream.js';
import { inCandidates, inChatCompletions, inMessages, inResponses } from './fragments.js';
import { gather } from './gathering.js';

const stream = (events) =>
  events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('');

/** The bytes arrive a few at a time, so that lines and characters are split. */
async function gathered(events, fragments) {
  const bytes = Buffer.from(stream(events));
  const shown = [];
  async function* body() {
    for (let at = 0; at < bytes.length; at += 7) yield bytes.subarray(at, at + 7);
  }
  return { text: await gather(Readable.from(body()), fragments, (text) => shown.push(text)), shown };
}

const chat = (delta, more) => ({ choices: [{ delta, ...more }] });
const call = (index, fields) => chat({ tool_calls: [{ index, function: fields }] });
const candidate = (part) => ({ candidates: [{ content: { parts: [part] } }] });

it.each([
  ['chat completions', inChatCompletions, (content) => chat({ content }), (text) => chat({ reasoning_content: text })],
  [
    'messages',
    inMessages,
    (text) => ({ index: 1, delta: { text } }),
    (thinking) => ({ index: 0, delta: { thinking } }),
  ],
  ['candidates', inCandidates, (text) => candidate({ text }), (text) => candidate({ text, thought: true })],
  [
    'responses',
    inResponses,
    (delta) => ({ type: 'response.output_text.delta', delta }),
    (delta) => ({ type: 'response.reasoning_summary_text.delta', delta }),
  ],
])('joins each run of fragments in %s, and shows the text but not the reasoning', async (_, fragments, say, think) => {
  const words = ['Grüße ', '😀', '\n', 'again', 'again'];
  expect(await gathered([think('Hm'), think('m.'), ...words.map(say), '[DONE]'], fragments)).toEqual({
    text: stream([think('Hmm.'), say(words.join('')), '[DONE]']),
    shown: words,
  });
});

it('joins events that differ only in their numbering and padding', async () => {
  const say = (delta, n) => ({ type: 'response.output_text.delta', delta, sequence_number: n, obfuscation: `x${n}` });
  expect((await gathered([say('a', 1), say('b', 2)], inResponses)).text).toBe(
    stream([{ ...say('ab', 0), obfuscation: '' }]),
  );
});

it('leaves apart the events that say anything else', async () => {
  const events = [
    call(0, { name: 'ping', arguments: '{}' }),
    call(0, { name: 'ping', arguments: '{}' }),
    call(1, { arguments: '{"a' }),
    call(2, { arguments: '{"b' }),
    call(1, { arguments: '":1}' }),
    chat({ content: 'a', reasoning: 'b' }),
    chat({ content: 'a', reasoning: 'b' }),
    chat({ content: 'c' }),
    'not JSON,\ndata: in two lines',
    chat({ content: 'd' }),
    chat({ content: 'e' }, { finish_reason: 'stop' }),
  ];
  expect((await gathered(events, inChatCompletions)).text).toBe(stream(events));
});

it.each([
  ['an error', { error: { message: 'Overloaded' } }, 1],
  ['more text than any answer has', chat({ content: 'x'.repeat(MOST_CHARACTERS / 2) }), 3],
])('stops reading an endless stream at %s', async (_, event, expected) => {
  let sent = 0;
  const endless = new Readable({ read: () => setImmediate(() => endless.push(stream([event]))) });
  endless.on('data', () => sent++);
  await gather(endless, inChatCompletions, () => undefined);
  expect([sent, endless.destroyed]).toEqual([expected, true]);
});

it('fails the call alone on an event that is nested too deeply to be written out again', async () => {
  const deep = `{"choices":[{"delta":{"content":"a"}}],"more":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
  const body = Readable.from([Buffer.from(stream([deep]))]);
  await expect(gather(body, inChatCompletions, () => undefined)).rejects.toThrow('Maximum call stack');
});
