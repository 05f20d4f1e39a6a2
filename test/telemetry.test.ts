import { PassThrough } from 'node:stream';
import { context, propagation, trace } from '@opentelemetry/api';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { pino } from 'pino';
import { ModelError } from '#lib/models';
import { atEnd } from './harness/cleanup.js';
import { call } from './harness/mock-model.js';
import { otlpReceiver, outline } from './harness/otlp.js';
import { driverFor, serve } from './harness/server.js';
import { eventually, latch } from './harness/waiting.js';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const CALLER = '00f067aa0ba902b7';
const SAMPLED = { traceparent: `00-${TRACE}-${CALLER}-01` };

const lookUp = {
  name: 'look_up',
  description: 'Looks up.',
  parameters: { type: 'object' },
  run: () => 'secret result',
};

function newsroom({ agent, wake, step }) {
  if (agent === 'editor') return wake.from === 'user' ? '@researcher secret brief' : 'secret answer';
  const tools = [call('team_state_write', { key: 'x', value: 'secret value' }), call('look_up', { q: 'secret query' })];
  return step === 0 ? tools : 'secret finding';
}

async function traced(env = {}, settings = {}) {
  const receiver = await otlpReceiver();
  const muster = await serve({ behave: newsroom, tools: [lookUp], env: { ...receiver.env, ...env }, ...settings });
  await muster.team('newsroom', ['editor', { name: 'researcher', tools: ['look_up'] }], { limits: { cooldown: '0s' } });
  return { receiver, muster };
}

async function post(muster, options) {
  const { chain } = await muster.call('message.post', { team: 'newsroom', text: 'secret question' }, options);
  return muster.call('chain.get', { team: 'newsroom', chain, wait: 60 });
}

function keptLog(level) {
  const lines = [];
  const stream = new PassThrough().on('data', (line) => lines.push(JSON.parse(line)));
  return { lines, logger: pino({ level }, stream) };
}

async function scrape(muster) {
  const text = await (await muster.http('GET', '/metrics')).text();
  const samples = [...text.matchAll(/^(muster.*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
}

describe('traces', () => {
  it("puts a chain, its turns and their calls under the caller's span", async () => {
    const { receiver, muster } = await traced({ OTEL_SERVICE_NAME: 'desk', OTEL_EXPORTER_OTLP_HEADERS: 'x-key=k1' });
    await post(muster, SAMPLED);
    await muster.server.close();

    expect(outline(receiver.spansOf(TRACE), CALLER)).toEqual([
      'message.post',
      '  chain newsroom',
      '    invoke_agent editor',
      '      chat model',
      '    invoke_agent researcher',
      '      chat model',
      '      execute_tool team_state_write',
      '      execute_tool look_up',
      '      chat model',
      '    invoke_agent editor',
      '      chat model',
    ]);
    expect(receiver.spans.find(({ name }) => name === 'chat model')).toMatchObject({
      resource: { 'service.name': 'desk' },
      attributes: {
        'gen_ai.operation.name': 'chat',
        'gen_ai.provider.name': 'mock',
        'gen_ai.request.model': 'model',
        'gen_ai.usage.input_tokens': 10,
        'gen_ai.usage.output_tokens': 5,
        'muster.team': 'newsroom',
      },
    });
    expect(receiver.requests[0].headers['x-key']).toBe('k1');
    expect(receiver.metrics).toEqual(
      expect.arrayContaining(['muster.turns', 'muster.wake.delay', 'muster.gates.open']),
    );
    expect(receiver.everything()).not.toContain('secret');
  });

  it('sends what was said only when that is switched on', async () => {
    const { receiver, muster } = await traced({ OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' });
    await post(muster);
    await muster.server.close();

    for (const text of ['question', 'brief', 'query', 'result', 'finding', 'answer']) {
      expect(receiver.everything()).toContain(`secret ${text}`);
    }
    const turn = receiver.spans.find(({ name }) => name === 'invoke_agent researcher');
    expect(JSON.parse(turn.attributes['gen_ai.input.messages'])).toEqual([
      { role: 'user', name: 'editor', parts: [{ type: 'text', content: '@researcher secret brief' }] },
    ]);
  });

  it("marks a failure, keeps the provider's words out of the trace, and logs them with its IDs", async () => {
    const { lines, logger } = keptLog('warn');
    const behave = () => Promise.reject(new ModelError('fatal', 'Cannot read "secret question".'));
    const { receiver, muster } = await traced({}, { behave, logger });
    await post(muster, SAMPLED);
    await muster.server.close();

    const failed = receiver.spans.filter(({ failed }) => failed);
    expect(failed.map(({ name, attributes }) => [name, attributes['error.type']])).toEqual([
      ['chat model', 'fatal'],
      ['invoke_agent editor', 'failed'],
      ['chain newsroom', 'failed'],
    ]);
    expect(receiver.everything()).not.toContain('secret');
    expect(lines).toMatchObject([{ msg: 'A turn failed.', trace_id: TRACE, span_id: failed[1].id, agent: 'editor' }]);
  });

  it('goes on with a chain that began before tracing was switched on', async () => {
    const asked = latch();
    const before = await serve({ behave: () => (asked.open(), new Promise(() => undefined)) });
    await before.team('newsroom', ['editor']);
    const { chain } = await before.call('message.post', { team: 'newsroom', text: 'Hello' });
    await asked.opened;
    const receiver = await otlpReceiver();
    const after = await before.restart({ behave: () => 'Hi', env: receiver.env });
    await after.call('chain.get', { team: 'newsroom', chain, wait: 60 });
    await after.server.close();

    expect(new Set(receiver.spans.map(({ trace }) => trace)).size).toBe(1);
    expect(outline(receiver.spans)).toEqual([
      'chain newsroom',
      '  invoke_agent editor',
      '    chat model (lost)',
      '    chat model',
    ]);
  });

  it('samples whole chains', async () => {
    const sampler = { OTEL_TRACES_SAMPLER: 'traceidratio', OTEL_TRACES_SAMPLER_ARG: '0.5' };
    const { receiver, muster } = await traced(sampler);
    const traces = [...'1379bdf'].map((digit) => digit.padEnd(8, '0').padEnd(32, '0'));
    for (const id of traces) await post(muster, { traceparent: `00-${id}-${CALLER}-01` });
    await muster.server.close();

    expect(traces.map((id) => receiver.spansOf(id).length)).toEqual([11, 11, 11, 0, 0, 0, 0]);
  });

  it('follows a caller that did not sample, and takes a malformed header for none', async () => {
    const { receiver, muster } = await traced();
    await post(muster, { traceparent: `00-${TRACE}-${CALLER}-00` });
    await post(muster, { traceparent: `00-${TRACE}-nonsense` });
    await muster.server.close();

    expect(receiver.spansOf(TRACE)).toEqual([]);
    const chains = receiver.spans.filter(({ name }) => name === 'chain newsroom');
    expect(chains.map(({ trace }) => outline(receiver.spansOf(trace))[0])).toEqual(['message.post']);
  });

  it("leaves the process's environment and global provider alone", async () => {
    const { env } = process;
    await traced();
    expect(process.env).toBe(env);
    expect(env.OTEL_EXPORTER_OTLP_ENDPOINT).toBeUndefined();
    expect(trace.getTracer('application').startSpan('own').isRecording()).toBe(false);
  });

  it("joins the active span of an application's own SDK, and puts no span into that", async () => {
    const { receiver, muster } = await traced();
    const own = new InMemorySpanExporter();
    const spanProcessors = [new SimpleSpanProcessor(own)];
    new NodeSDK({ autoDetectResources: false, spanProcessors, metricReaders: [], logRecordProcessors: [] }).start();
    atEnd(() => [trace, context, propagation].forEach((global) => global.disable()));

    const { traceId, spanId } = await trace.getTracer('application').startActiveSpan('checkout', async (span) => {
      await post(muster.server.muster);
      span.end();
      return span.spanContext();
    });
    await muster.server.close();

    const roots = outline(receiver.spansOf(traceId), spanId).filter((line) => !line.startsWith('    '));
    expect(roots).toEqual(['message.post', '  chain newsroom', 'chain.get']);
    expect(own.getFinishedSpans().map(({ name }) => name)).toEqual(['checkout']);
  });

  it('works on while the collector refuses, and says so once', async () => {
    const { lines, logger } = keptLog('info');
    const { receiver, muster } = await traced({ OTEL_BSP_SCHEDULE_DELAY: '1' }, { logger });
    receiver.status = 401;
    for (let refused = 0; refused < 3; refused++) {
      const seen = receiver.requests.length;
      expect(await post(muster)).toMatchObject({ status: 'settled' });
      await eventually(() => receiver.requests.length > seen);
    }
    receiver.status = 200;
    await post(muster);
    await eventually(() => lines.length > 1);

    expect(lines.map(({ msg }) => msg)).toEqual([
      'Could not send traces to the OTLP endpoint.',
      'Sending traces works again.',
    ]);
  });
});

describe('metrics', () => {
  it('counts what happened, and names no team, agent or tool', async () => {
    const muster = await serve({ behave: newsroom, tools: [{ ...lookUp, gated: true }] });
    await muster.team('newsroom', ['editor', { name: 'researcher', tools: ['look_up'] }]);
    const chain = post(muster);
    const { id } = await eventually(async () => (await muster.call('approval.list', {})).items[0]);
    expect(await scrape(muster)).toMatchObject({ muster_gates_open: 1 });
    await muster.call('approval.decide', { team: 'newsroom', id, decision: 'deny' });
    await chain;

    const metrics = await scrape(muster);
    expect(metrics).toMatchObject({
      'muster_chains_total{status="settled"}': 1,
      'muster_turns_total{outcome="answered"}': 3,
      'muster_turns_total{outcome="failed"}': 0,
      'muster_mentions_total{outcome="woken"}': 2,
      'muster_tool_calls_total{status="denied"}': 1,
      'muster_model_calls_total{outcome="answered",model="mock/model"}': 4,
      'muster_tokens_total{type="input",model="mock/model"}': 40,
      'muster_tokens_total{type="output",model="mock/model"}': 20,
      'muster_unpriced_calls_total{model="mock/model"}': 4,
      'muster_requests_total{code="ok",operation="message.post"}': 1,
      'muster_wake_delay_seconds_bucket{le="+Inf"}': 3,
      muster_commit_events_sum: (await muster.events('newsroom')).length,
      muster_gates_open: 0,
      muster_shards_held: 64,
    });
    expect(Object.keys(metrics).join()).not.toMatch(/newsroom|editor|researcher|look_up/);
  });

  it('gives series to 64 model names, of which failures can take 16', async () => {
    const behave = ({ model }) => (model.startsWith('bad') ? Promise.reject(new ModelError('fatal', 'No.')) : 'Hi');
    const muster = await serve({ behave });
    for (const kind of ['bad', 'good']) {
      const agents = Array.from({ length: 60 }, (_, n) => ({ name: `a${n}`, model: `mock/${kind}${n}` }));
      await muster.team(kind, agents);
      await muster.run(kind, '@everyone hello');
    }

    const calls = Object.entries(await scrape(muster)).filter(([series]) => series.startsWith('muster_model_calls'));
    expect(calls.filter(([series]) => series.includes('mock/bad'))).toHaveLength(16);
    expect(calls.filter(([series]) => series.includes('mock/good'))).toHaveLength(48);
    expect(Object.fromEntries(calls)).toMatchObject({
      'muster_model_calls_total{outcome="fatal",model="other"}': 44,
      'muster_model_calls_total{outcome="answered",model="other"}': 12,
    });
  });

  it("needs a token of the operator's account that is not an agent's", async () => {
    const muster = await serve();
    await muster.team('newsroom', ['editor']);
    const made = await Promise.all([
      muster.call('token.create', { name: 'prometheus', role: 'viewer' }),
      muster.call('token.create', { name: 'remote', role: 'agent', team: 'newsroom', agent: 'editor' }),
      muster.call('account.create', { name: 'customer' }),
    ]);
    const tokens = [...made.map(({ token }) => token), 'mst_unknown', ''];
    const answers = await Promise.all(tokens.map((token) => driverFor({ ...muster, token }).http('GET', '/metrics')));

    expect(answers.map(({ status }) => status)).toEqual([200, 403, 403, 401, 401]);
    expect(answers[0].headers.get('content-type')).toBe('text/plain; version=0.0.4; charset=utf-8');
  });
});
