import { Client, credentials, Metadata } from '@grpc/grpc-js';
import { headers } from 'nats';
import { protoPackage } from '#lib/api';
import { teamStream } from '#lib/service';
import { encode } from '../apps/server/src/grpc/codec.js';
import { atEnd } from './harness/cleanup.js';
import { startNats } from './harness/nats.js';
import { call } from './harness/mock-model.js';
import { otlpReceiver, outline } from './harness/otlp.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith } from './harness/programs.js';
import { serve } from './harness/server.js';
import { serveAll } from './harness/transports.js';
import { eventually, latch } from './harness/waiting.js';

const CALLER = '00f067aa0ba902b7';
const traceparent = (trace) => `00-${trace}-${CALLER}-01`;

describeWith(['postgres', 'nats-server'], 'a chain in a cluster', () => {
  it('is one trace through another node, a handover, a restart, a gate and a deferred wake', async () => {
    const [postgres, nats, receiver] = await Promise.all([startPostgres(), startNats(), otlpReceiver()]);
    const hanging = latch();
    let researched = 0;
    let rounds = 0;
    const behave = ({ agent, step }) => {
      if (agent === 'editor') return ++rounds < 3 ? '@researcher look' : 'Done.';
      if (++researched === 1) return (hanging.open(), new Promise(() => undefined));
      return step === 0 && rounds === 1 ? [call('send')] : 'Found.';
    };
    const send = { name: 'send', description: 'Sends.', parameters: { type: 'object' }, gated: true, run: () => 'ok' };
    const shared = { MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url, MUSTER_SECRET: 's'.repeat(32) };
    let skipped = 0;
    // The cooldown outlasts any test, and the test ends it by moving the nodes' clock on.
    const clock = { now: () => Date.now() + skipped, at: (time, ring) => poll(() => clock.now() >= time, ring) };
    const start = (name) =>
      serve({ behave, clock, tools: [send], env: { ...shared, ...receiver.env, MUSTER_NODE: name } });
    const metric = async (node, name) =>
      Number(new RegExp(`^${name} (.*)$`, 'm').exec(await (await node.http('GET', '/metrics')).text())[1]);

    const nodes = [await start('a'), await start('b')];
    await eventually(async () =>
      (await Promise.all(nodes.map((n) => metric(n, 'muster_shards_held')))).every((n) => n === 32),
    );
    await nodes[0].team('newsroom', ['editor', { name: 'researcher', tools: ['send'] }], {
      limits: { cooldown: '1h' },
    });
    const hosts = ({ server }) => server.muster.parts.runtime.loaded(teamStream('main', 'newsroom'));
    const [owner, other] = hosts(nodes[0]) ? nodes : nodes.toReversed();
    const [first, second] = [owner, other].map(({ server }) => server.config.node);
    const trace = 'ab'.repeat(16);
    const { chain } = await other.call(
      'message.post',
      { team: 'newsroom', text: 'Go' },
      { traceparent: traceparent(trace) },
    );

    await hanging.opened;
    await owner.server.close();
    const gate = await eventually(async () => (await other.call('approval.list', {})).items[0]);
    expect(await metric(other, 'muster_gates_open')).toBe(1);
    await other.server.close();
    const last = await start(first);
    await last.call('approval.decide', { team: 'newsroom', id: gate.id, decision: 'allow' });
    await eventually(async () => (await last.events('newsroom')).some(({ data }) => data.outcome === 'deferred'));
    skipped = 3_600_000;
    expect(await last.call('chain.get', { team: 'newsroom', chain, wait: 60 })).toMatchObject({ result: 'Done.' });
    expect(await metric(last, 'muster_wake_delay_seconds_sum')).toBeLessThan(3000);
    await last.server.close();

    const spans = receiver.spansOf(trace);
    expect(outline(spans, CALLER)).toEqual([
      'message.post',
      '  chain newsroom',
      '    invoke_agent editor',
      '      chat model',
      '    invoke_agent researcher',
      '      chat model (lost)',
      '      chat model',
      '      approval send',
      '      execute_tool send',
      '      chat model',
      '    invoke_agent editor',
      '      chat model',
      '    invoke_agent researcher',
      '      chat model',
      '    invoke_agent editor',
      '      chat model',
    ]);
    expect(receiver.spans.filter(({ attributes }) => attributes['muster.chain'])).toHaveLength(spans.length - 1);
    const senders = (name) =>
      spans.filter((span) => span.name === name).map((span) => span.resource['service.instance.id']);
    expect(senders('message.post')).toEqual([second]);
    expect(senders('chat model').slice(0, 4)).toEqual([first, second, second, first]);
  });
});

function poll(isDue, ring) {
  const timer = setInterval(() => isDue() && (clearInterval(timer), ring()), 10).unref();
  return () => clearInterval(timer);
}

describeWith(['nats-server'], "a caller's traceparent", () => {
  it('is taken over NATS and gRPC', async () => {
    const receiver = await otlpReceiver();
    const muster = await serveAll({ env: receiver.env });
    await muster.team('solo', ['bot']);
    const [overNats, overGrpc] = ['1'.repeat(32), '2'.repeat(32)];
    const filled = (carrier, trace) => {
      carrier.set('authorization', `Bearer ${muster.token}`);
      carrier.set('traceparent', traceparent(trace));
      return carrier;
    };
    const message = (thread) => ({ team: 'solo', text: 'Hi', thread });

    await muster.connection.request('muster.v1.message.post', JSON.stringify(message('n')), {
      headers: filled(headers(), overNats),
      timeout: 60_000,
    });
    const isPost = ({ operation, kind }) => operation === 'message.post' && kind === 'unary';
    const [service, methods] = [...protoPackage().services].find(([, all]) => all.some(isPost));
    const { name, request } = methods.find(isPost);
    const client = new Client(muster.server.grpcAddress, credentials.createInsecure());
    atEnd(() => client.close());
    const asIs = (bytes) => bytes;
    const [path, body] = [`/muster.v1.${service}/${name}`, encode(request, message('g'))];
    await new Promise((done) =>
      client.makeUnaryRequest(path, asIs, asIs, body, filled(new Metadata(), overGrpc), done),
    );
    await eventually(async () => (await muster.events('solo', 'chain.ended')).length === 2);
    await muster.server.close();

    for (const trace of [overNats, overGrpc]) {
      const spans = ['message.post', '  chain solo', '    invoke_agent bot', '      chat model'];
      expect(outline(receiver.spansOf(trace), CALLER)).toEqual(spans);
    }
  });
});
