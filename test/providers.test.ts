import { LLMock } from '@copilotkit/aimock';
import { endpointOf, Provider } from '#lib/models';
import { atEnd } from './harness/cleanup.js';
import {
  chat,
  claude,
  endpoint,
  gemini,
  inOrder,
  KEY,
  PROVIDERS,
  refusal,
  responses,
  toolDelta,
} from './harness/endpoint.js';
import { loneAgent } from './harness/lone-agent.js';
import { serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const { anthropic, openai, google } = PROVIDERS;
const WRITE = { key: 'x', value: { deep: [42] } };
const thinking = [
  { type: 'thinking', thinking: '' },
  { type: 'thinking_delta', thinking: 'Let me look.' },
  { type: 'signature_delta', signature: 'sig-1' },
];
const listing = [{ type: 'tool_use', id: 'toolu_1', name: 'task_list', input: {} }];

it.each(Object.keys(PROVIDERS))('runs a turn with a tool call on %s, as aimock plays it', async (kind) => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  mock.on(
    { predicate: ({ messages }) => messages.some(({ role }) => role === 'tool') },
    { content: 'It is written down.' },
  );
  mock.onMessage('Note it', { toolCalls: [{ name: 'team_state_write', arguments: JSON.stringify(WRITE) }] });
  await mock.start();
  atEnd(() => mock.stop());
  const muster = await serve({ env: PROVIDERS[kind].env(mock.url) });
  await muster.team('solo', ['bot'], { model: kind === 'compatible' ? 'compatible/org/llama:8b' : undefined });

  expect(await muster.run('solo', 'Note it')).toMatchObject({
    result: 'It is written down.',
    usage: { model_calls: 2 },
  });
  expect((await muster.call('state.get', { team: 'solo', key: 'x' })).value).toEqual(WRITE.value);
});

describe('anthropic', () => {
  it('gets its reasoning back, and a beginning that is marked for the cache and stays the same', async () => {
    const redacted = [{ type: 'redacted_thinking', data: 'opaque' }];
    const usage = { input_tokens: 10, cache_creation_input_tokens: 200, cache_read_input_tokens: 3000 };
    const reply = inOrder(claude([thinking, redacted, listing], 'tool_use'), anthropic.says('None.', usage));
    const bot = await loneAgent('anthropic', reply, { model: 'anthropic/claude-sonnet-5-5' });
    await bot.ask();
    bot.clock.advance(3_600_000);
    await bot.ask('Again');

    const [, second, third] = bot.provider.requests.map(({ body }) => body);
    expect(bot.provider.requests[0]).toMatchObject({ path: '/v1/messages', headers: { 'x-api-key': KEY } });
    expect(second.messages[1].content).toEqual([
      { type: 'thinking', thinking: 'Let me look.', signature: 'sig-1' },
      { type: 'redacted_thinking', data: 'opaque' },
      { type: 'tool_use', id: 'toolu_1', name: 'task_list', input: {} },
    ]);
    expect(second.thinking).toEqual({ block_binding: { prefix_mismatch_behavior: 'drop_block' } });
    expect(third.system[0].cache_control).toEqual({ type: 'ephemeral' });
    expect(third.messages.map(({ content }) => 'cache_control' in content.at(-1))).toEqual([
      false,
      false,
      true,
      false,
      true,
    ]);
    const start = ({ tools, system, messages }) =>
      JSON.stringify([tools, system, messages.slice(0, 3)], (key, value) =>
        key === 'cache_control' ? undefined : value,
      );
    expect(start(third)).toBe(start(second));
    expect((await bot.facts('model.answered'))[1]).toMatchObject({
      usage: { input: 210, cached: 3000, output: 10 },
      cost: 10 * 2 + 200 * 2.5 + 3000 * 0.2 + 10 * 10,
    });
  });

  it('is asked again without the reasoning that it refuses', async () => {
    const stale = refusal(400, { message: 'messages.1.content.0: Invalid `signature` in `thinking` block' });
    const bot = await loneAgent(
      'anthropic',
      inOrder(claude([thinking, listing], 'tool_use'), stale, anthropic.says('None.')),
    );

    expect(await bot.ask()).toMatchObject({ result: 'None.' });
    expect(bot.provider.requests[2].body.messages[1].content.map(({ type }) => type)).toEqual(['tool_use']);
  });

  it('gets a valid request after a compaction between a tool call and the answer to its result', async () => {
    const full = refusal(400, { message: 'prompt is too long: 210000 tokens > 200000 maximum' });
    const reply = inOrder(
      claude([thinking, listing], 'tool_use'),
      full,
      anthropic.says('I listed them.'),
      anthropic.says('None.'),
    );
    const bot = await loneAgent('anthropic', reply);

    expect(await bot.ask()).toMatchObject({ result: 'None.' });
    const [summary, next] = bot.provider.requests.slice(2).map(({ body }) => body);
    for (const { messages } of [summary, next])
      expect(messages).toMatchObject([{ role: 'user', content: [{ type: 'text' }] }]);
    expect(summary.messages[0].content[0].text).toContain('task_list returned');
    expect(next.messages[0].content[0].text).toContain('I listed them.');
  });

  it('takes over a transcript whose ids, names, reasoning and text it would refuse', async () => {
    const claudeAt = await endpoint(() => anthropic.says('Taken over.'));
    const odd = (name) =>
      chat([
        { reasoning_content: 'Hm.' },
        'Half \ud83d \\ud83d',
        toolDelta(0, 'functions.list:0', name, '{}'),
        toolDelta(1, 'same', 'task_list', '{}'),
      ]);
    const bot = await loneAgent(
      'compatible',
      inOrder(odd('task_list'), odd('no such.tool'), refusal(503, { message: 'Down' })),
      {
        env: anthropic.env(claudeAt.url),
        fallback: 'anthropic/model',
        limits: { retries: 1 },
      },
    );

    expect(await bot.ask()).toMatchObject({ result: 'Taken over.' });
    expect(bot.provider.requests).toHaveLength(4);
    const blocks = claudeAt.requests[0].body.messages.flatMap(({ content }) => content);
    const calls = blocks.filter(({ type }) => type === 'tool_use');
    expect(calls.map(({ id, name }) => `${id} ${name}`)).toEqual([
      'c00000000 task_list',
      'same task_list',
      'c00000002 no_such_tool',
      'c00000003 task_list',
    ]);
    expect(blocks.flatMap((block) => block.tool_use_id ?? [])).toEqual(calls.map(({ id }) => id));
    expect(blocks[1]).toEqual({ type: 'text', text: 'Half \ufffd \\ud83d' });
  });
});

it('has openai store nothing, and gives it its encrypted reasoning back', async () => {
  const reasoning = { type: 'reasoning', id: 'rs_1', encrypted_content: 'sealed' };
  const call = { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'task_list', arguments: '{}' };
  const bot = await loneAgent('openai', inOrder(responses([reasoning, call]), openai.says('None.')), {
    model: undefined,
  });

  expect(await bot.ask()).toMatchObject({
    result: 'None.',
    usage: { input_tokens: 80, cached_tokens: 120, unpriced_calls: 2 },
  });
  const { body } = bot.provider.requests[1];
  expect(body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
  expect(body.input.slice(2)).toMatchObject([
    reasoning,
    { call_id: 'call_1' },
    { type: 'function_call_output', call_id: 'call_1' },
  ]);
  expect(body.tools.find(({ name }) => name === 'task_list')).toMatchObject({
    strict: false,
    parameters: { type: 'object', properties: {} },
  });
});

it('gives google its thought signature back, and tools as JSON Schema', async () => {
  const call = { functionCall: { name: 'team_state_write', args: WRITE }, thoughtSignature: 'sig-1' };
  const bot = await loneAgent('google', inOrder(gemini([call]), google.says('Done.')), { model: undefined });

  expect(await bot.ask()).toMatchObject({
    result: 'Done.',
    usage: { input_tokens: 80, cached_tokens: 120, output_tokens: 20 },
  });
  const { body, path } = bot.provider.requests[1];
  expect(path).toMatch(/^\/v1beta\/models\/gemini[^?]*\?alt=sse$/);
  expect(body.contents[1].parts).toMatchObject([call]);
  const write = body.tools[0].functionDeclarations.find(({ name }) => name === 'team_state_write');
  expect(Object.keys(write)).toEqual(['name', 'description', 'parametersJsonSchema']);
  expect(write.parametersJsonSchema.properties).toHaveProperty('value');
});

describe('compatible', () => {
  it.each([
    ['their own', 'a', 'b'],
    ['the same', 'a', 'a'],
    ['no', undefined, undefined],
  ])('keeps interleaved tool calls with %s ids apart', async (_, first, second) => {
    const fragments = [
      toolDelta(0, first, 'team_state_write', '{"key":"a",'),
      toolDelta(1, second, 'team_state_write', '{"key":'),
      toolDelta(1, undefined, undefined, '"b","value":2}'),
      toolDelta(0, undefined, undefined, '"value":1}'),
    ];
    const bot = await loneAgent('compatible', inOrder(chat(fragments, 'tool_calls'), chat('Done.')));
    await bot.ask();

    const [, , { tool_calls }, ...results] = bot.provider.requests[1].body.messages;
    expect(tool_calls.map((call) => call.function.arguments)).toEqual([
      '{"key":"a","value":1}',
      '{"key":"b","value":2}',
    ]);
    expect(results.map((result) => result.tool_call_id)).toEqual(tool_calls.map(({ id }) => id));
    expect(tool_calls[0].id).not.toBe(tool_calls[1].id);
    expect(await bot.call('state.get', { team: 'solo', key: 'b' })).toMatchObject({ value: 2 });
  });

  it('gets its reasoning and a gateway’s thought signature back', async () => {
    const signed = { extra_content: { google: { thought_signature: 'sig-1' } } };
    const first = chat([
      { reasoning_content: 'Hm.' },
      toolDelta(0, 'functions.task_list:0', 'task_list', '{}', signed),
    ]);
    const bot = await loneAgent('compatible', inOrder(first, chat('None.')));
    await bot.ask();

    expect(bot.provider.requests[1].body.messages[2]).toMatchObject({
      reasoning_content: 'Hm.',
      tool_calls: [{ id: 'functions.task_list:0', ...signed }],
    });
  });

  it('lets nothing of an answer that was cut off take effect', async () => {
    const write = toolDelta(0, 'a', 'team_state_write', JSON.stringify(WRITE));
    const bot = await loneAgent('compatible', inOrder(chat(write, 'length'), chat('A long', 'length'), chat('Short.')));
    await bot.ask();

    expect(await bot.posted()).toEqual(['Hello', 'Short.']);
    await expect(bot.call('state.get', { team: 'solo', key: 'x' })).rejects.toMatchObject({ code: 'not_found' });
    for (const { body } of bot.provider.requests.slice(1)) expect(body.messages.at(-1).content).toContain('cut off');
  });

  it('meters an endpoint that reports no usage by size', async () => {
    const bot = await loneAgent('compatible', () => chat('Hi.', 'stop', null));
    const { usage } = await bot.ask();
    expect(usage.input_tokens).toBeGreaterThan(1000);
    expect(usage.output_tokens).toBeGreaterThan(0);
  });
});

it('lets a quiet team past the queue of a busy one', async () => {
  const held = latch();
  const provider = await endpoint(() => held.opened.then(() => chat('Done.')));
  const muster = await serve({
    env: { ...PROVIDERS.compatible.env(provider.url), MUSTER_COMPATIBLE_CONCURRENCY: '1' },
  });
  await muster.team('busy', ['a', 'b', 'c', 'd', 'e'], { model: 'compatible/busy' });
  await muster.team('quiet', ['a'], { model: 'compatible/quiet' });
  await muster.call('message.post', { team: 'busy', text: '@all go' });
  await eventually(() => provider.requests.length === 1);
  await muster.call('message.post', { team: 'quiet', text: 'go' });
  await muster.events('quiet');
  expect(provider.requests).toHaveLength(1);

  held.open();
  await eventually(() => provider.requests.length === 6);
  expect(provider.requests.slice(0, 3).map(({ body }) => body.model)).toContain('quiet');
});

it('passes text on while the answer is still coming, and keeps reasoning back', async () => {
  const { events } = chat([{ reasoning_content: 'Hm.' }, 'One, ', 'two']);
  const { url } = await endpoint(() => ({ events: events.slice(0, -1), then: 'stall' }));
  const provider = new Provider(endpointOf('local', { kind: 'compatible', url }, ''), { prices: {}, stall: 60_000 });
  const [fragments, stop] = [[], new AbortController()];
  const request = { system: 'Count.', tools: [], messages: [], situation: { stream: 'team' }, signal: stop.signal };
  const answer = provider.model('a').answer({ ...request, onText: (text) => fragments.push(text) });

  await eventually(() => fragments.includes('two'));
  expect(fragments).toEqual(['One, ', 'two']);
  stop.abort();
  await expect(answer).rejects.toMatchObject({ name: 'ModelError' });
});
