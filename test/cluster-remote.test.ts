import { MusterClient } from '#lib/client';
import { teamStream } from '#lib/service';
import { call } from './harness/mock-model.js';
import { startNats } from './harness/nats.js';
import { startNode, startOutside, TOKEN } from './harness/nodes.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith, freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { grpcCaller, natsCaller, natsClient, STREAMS } from './harness/transports.js';
import { eventually } from './harness/waiting.js';

const seat = { team: 'shop', agent: 'legal' };
const operator = { token: TOKEN };
const takeStream = (name) => STREAMS.find(({ operation }) => operation === name);

/** The clerk calls the service's tool, and then says that it is done. */
const behave = ({ step }) => (step === 0 ? [call('refund', { order: 'A-17' })] : 'Done.');

async function openShop(node) {
  await node.call('tool.offer', { name: 'refund', description: 'Pays back.', parameters: { type: 'object' } });
  await node.call('tool.trust', { name: 'refund', trusted: true });
  await node.team('shop', [
    { name: 'clerk', tools: ['refund'] },
    { name: 'legal', remote: true },
  ]);
}

/** A team on one of two nodes. `other` is the node that does not own it. */
async function shop() {
  const [postgres, nats, outside] = await Promise.all([startPostgres(), startNats(), startOutside(behave)]);
  const start = async (name) => {
    const port = await freePort();
    const env = { MUSTER_DATABASE_URL: postgres.url, MUSTER_NATS_URL: nats.url, MUSTER_GRPC_PORT: String(port) };
    const node = await startNode(outside, { ...env, MUSTER_NODE: name });
    return { ...node, name, grpc: grpcCaller(`127.0.0.1:${port}`) };
  };
  const nodes = await Promise.all(['n1', 'n2'].map(start));
  const held = await eventually(async () => {
    const rows = await postgres.query('SELECT n.name, s.id::int FROM shards s JOIN nodes n USING (run)');
    return rows.length === 64 && rows.filter(({ name }) => name === 'n1').length === 32 && rows;
  });
  const { name } = held.find(({ id }) => id === teamStream('main', 'shop').shard);
  const [owner, other] = name === 'n1' ? nodes : nodes.reverse();
  await openShop(other);
  const ask = async (text, node = other) => {
    const { chain } = await node.call('message.post', { team: 'shop', text });
    return async (reader = other) => (await reader.call('chain.get', { team: 'shop', chain, wait: 60 })).result;
  };
  return { postgres, owner, other, ask, overNats: natsCaller(await natsClient(nats.url)), nats };
}

describeWith(['postgres', 'nats-server'], 'programs on a cluster', () => {
  it('keep their streams, turns and calls when the node that owns the team dies', async () => {
    const { owner, other, ask, overNats } = await shop();
    const turns = other.grpc.stream(takeStream('turn.take'), seat, operator);
    const calls = other.grpc.stream(takeStream('call.take'), { tools: ['refund'] }, operator);
    expect(await Promise.all([turns.accepted, calls.accepted])).toEqual([{}, {}]);

    for (const round of [0, 1]) {
      const results = [await ask('@legal may we?'), await ask('@clerk refund it')];
      const { turn } = await eventually(() => turns.items[round]);
      const { call: taken } = await eventually(() => calls.items[round]);
      expect(turn.wakes).toMatchObject([{ text: '@legal may we?' }]);
      expect(taken).toMatchObject({ tool: 'refund', arguments: { order: 'A-17' } });
      if (round === 0) await owner.stop('SIGKILL');

      const held = { ...seat, turn: turn.turn, lease: turn.lease };
      expect(await other.grpc('turn.call', { ...held, tool: 'task_list' }, operator)).toMatchObject({ status: 'ok' });
      expect(await overNats('turn.end', { ...held, text: 'Yes.' }, operator)).toEqual({ ended: true });
      const ending = { team: 'shop', turn: taken.turn, lease: taken.lease, result: 'Paid.' };
      expect(await overNats('call.end', ending, operator)).not.toHaveProperty('error');
      expect(await Promise.all(results.map((result) => result()))).toEqual(['Yes.', 'Done.']);
    }
    expect(await other.events('shop', 'call.taken')).toHaveLength(4);
  });

  it('are given no turn once they have gone, when they asked through another node', async () => {
    const { owner, other, ask, nats } = await shop();
    let passedOn = 0;
    const bystander = await natsClient(nats.url);
    bystander.subscribe('muster.node.*', { callback: (_, { reply }) => reply && passedOn++ });
    await bystander.flush();
    const turns = other.grpc.stream(takeStream('turn.take'), seat, operator);
    await eventually(() => passedOn >= 2);
    // Its shutdown ends the stream.
    await other.stop('SIGTERM');
    expect(await turns.ended).toMatchObject({ error: { code: 'unavailable' } });

    await ask('@legal may we?', owner);
    expect((await owner.call('turn.take', { ...seat, wait: 5 })).turn).toMatchObject(seat);
  });

  it('go on taking calls with the same key when the node that they were waiting at dies', async () => {
    const { postgres, owner, other, ask } = await shop();
    const take = (node) =>
      new MusterClient({ ...node, retries: 0 }).call('call.take', { tools: ['refund'], wait: 60 }, { key: 'k' });
    take(other).catch(() => {});
    await eventually(async () => (await postgres.query("SELECT 1 FROM requests WHERE request_key = 'k'")).length);
    await other.stop('SIGKILL');
    await ask('@clerk refund it', owner);
    expect((await eventually(() => take(owner), 30_000)).call).toMatchObject({ tool: 'refund' });
  });
});

it('gives no work to a program whose token was revoked while it waited', async () => {
  const muster = await serve({ behave, grpcPort: 0 });
  await openShop(muster);
  const grpc = grpcCaller(muster.server.grpcAddress);
  const takes = [
    ['turn.take', seat, { role: 'agent', ...seat }],
    ['call.take', { tools: ['refund'] }, { role: 'service' }],
  ];
  const streams = [];
  for (const [name, input, rights] of takes) {
    const { id, token } = await muster.call('token.create', { name: 'old', ...rights });
    const stream = grpc.stream(takeStream(name), input, { token });
    await stream.accepted;
    streams.push({ id, stream });
  }
  await eventually(() => muster.server.muster.polls.size === 2);
  for (const { id } of streams) await muster.call('token.revoke', { id });
  await muster.call('message.post', { team: 'shop', text: '@legal @clerk go' });

  for (const { stream } of streams) expect(await stream.ended).toMatchObject({ error: { code: 'unauthenticated' } });
  expect(await muster.events('shop', 'call.taken')).toEqual([]);
  for (const [name, input] of takes) expect(await muster.call(name, { ...input, wait: 30 })).not.toEqual({});
});
