import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { OPERATION_NAMES, PROTO_FILE, protoPackage, protoText } from '#lib/api';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { describeWith, launch, program } from './harness/programs.js';
import { serve } from './harness/server.js';
import { grpcCaller, STREAMS } from './harness/transports.js';
import { eventually } from './harness/waiting.js';

const FOLLOW = STREAMS.find(({ kind }) => kind === 'follow');

async function serveGrpc(settings = {}) {
  const muster = await serve({ grpcPort: 0, behave: ({ wake }) => `You said ${wake.text}`, ...settings });
  await muster.team('desk', ['bot']);
  const { grpcAddress: address } = muster.server;
  const start = (method, input, flags = []) =>
    launch(program('grpcurl'), [
      ...['-plaintext', '-H', `authorization: Bearer ${muster.token}`, ...flags],
      ...(input ? ['-d', typeof input === 'string' ? input : JSON.stringify(input)] : []),
      ...[address, method],
    ]);
  const grpcurl = async (...args) => {
    const { child, output } = start(...args);
    await new Promise((resolve) => child.once('close', resolve));
    return output();
  };
  const json = async (method, input) => {
    const output = await grpcurl(method, input);
    return output.startsWith('{') ? JSON.parse(output) : output;
  };
  return { ...muster, address, start, grpcurl, json };
}

it('has a committed proto file with a method for every operation', () => {
  const text = readFileSync(join('proto', PROTO_FILE), 'utf8');
  expect(text).toBe(protoText(protoPackage()));
  expect(text.match(/returns \((?!stream )/g)).toHaveLength(OPERATION_NAMES.length);
});

it('listens only when it is given a port', async () => {
  expect((await serve()).server.grpcAddress).toBeUndefined();
  expect((await serve({ env: { MUSTER_GRPC_PORT: '0' } })).server.grpcAddress).toMatch(/^127\.0\.0\.1:\d+$/);
});

it('serves a client that was made from the proto file, and refuses bytes that are no request', async () => {
  const { address, token } = await serveGrpc();
  const { v1 } = grpc.loadPackageDefinition(
    loadSync(join('proto', PROTO_FILE), { keepCase: true, longs: Number }),
  ).muster;
  const tasks = new v1.TaskService(address, grpc.credentials.createInsecure());
  atEnd(() => tasks.close());
  const metadata = new grpc.Metadata();
  metadata.set('authorization', `Bearer ${token}`);
  const ask = (method, ...args) =>
    new Promise((done) => tasks[method](...args, metadata, (error, out) => done(error ?? out)));

  await ask('Create', { team: 'desk', subject: 'first' });
  await ask('Create', { team: 'desk', subject: 'second', blocked_by: { items: [1] } });
  expect(await ask('List', { team: 'desk' })).toEqual({
    items: [
      { id: 1, subject: 'first', status: 'pending' },
      { id: 2, subject: 'second', status: 'pending', blocked_by: [1] },
    ],
  });

  const same = (bytes) => bytes;
  for (const bytes of [[0x0a, 0x7f, 0x41], [0x0a, 0x01, 0xff], [0x08, 0x01], [0xff]]) {
    const error = await ask('makeUnaryRequest', '/muster.v1.TaskService/List', same, same, Buffer.from(bytes));
    expect(error).toMatchObject({
      code: grpc.status.INVALID_ARGUMENT,
      details: expect.stringContaining('not a valid'),
    });
  }
});

it('streams from where the client is, and ends a stream as unavailable at shutdown', async () => {
  const muster = await serveGrpc();
  await muster.run('desk', 'one');
  const stream = grpcCaller(muster.address).stream(FOLLOW, { team: 'desk', after: 3 }, muster);
  await muster.run('desk', 'two');
  const events = (await muster.events('desk')).slice(3);
  await eventually(() => stream.items.length >= events.length);
  expect(stream.items.map(({ event }) => [event.seq, event.type, event.data])).toEqual(
    events.map(({ seq, type, data }) => [seq, type, data]),
  );

  await muster.server.close();
  expect(await stream.ended).toMatchObject({ error: { code: 'unavailable' } });
});

describeWith(['grpcurl'], 'grpcurl, through reflection', () => {
  it('posts a message and follows its events', async () => {
    const { json, start } = await serveGrpc();
    const following = start('muster.v1.EventService/Follow', { team: 'desk' });
    const { chain } = await json('muster.v1.MessageService/Post', { team: 'desk', text: 'hi', metadata: { a: [1] } });

    expect(await json('muster.v1.ChainService/Get', { team: 'desk', chain, wait: 30 })).toMatchObject({
      status: 'settled',
      result: 'You said hi',
      usage: { model_calls: '1' },
    });
    await eventually(() => following.output().includes('"chain.ended"'));
    expect(following.output()).toContain('"text": "You said hi"');
  });

  it('gets back any JSON value as it was sent', async () => {
    const { json, call } = await serveGrpc();
    const values = ['null', 'false', '0', '""', '[]', '{}', '-1.5e300', '"\\ufeff\\u0000😀"'];
    for (const text of [...values, `{"__proto__":{"a.b":[${values}]},"":null}`]) {
      const output = await json('muster.v1.StateService/Put', `{"team":"desk","key":"k","value":${text}}`);
      const stored = await call('state.get', { team: 'desk', key: 'k' });
      expect(JSON.stringify(stored.value)).toHaveLength(JSON.stringify(JSON.parse(text)).length);
      for (const { value } of [output, stored]) expect(value).toEqual(JSON.parse(text));
    }
  });

  it('tells an empty list and a zero from what was left out', async () => {
    const { json, call } = await serveGrpc();
    const file = { name: 'pair', agents: { items: [{ name: 'a' }, { name: 'b' }] } };
    await json('muster.v1.TeamService/Apply', file);
    expect((await call('team.get', { team: 'pair' })).edges).toHaveLength(2);
    expect(await json('muster.v1.TeamService/Export', { team: 'pair' })).not.toHaveProperty('edges');
    await json('muster.v1.TeamService/Apply', { ...file, edges: { items: [] } });
    expect((await call('team.get', { team: 'pair' })).edges).toEqual([]);
    expect(await json('muster.v1.TeamService/Export', { team: 'pair' })).toHaveProperty('edges', {});

    const put = (rest) => json('muster.v1.StateService/Put', { team: 'pair', key: 'k', value: 'mine', ...rest });
    await put({});
    expect(await put({})).toMatchObject({ version: '2' });
    expect(await put({ expected_version: 0 })).toMatch(
      /Code: Aborted[^]*"code": "version_mismatch"[^]*"value": "mine"/,
    );
  });

  it('gets the code of a problem that is too large for a trailer', async () => {
    const { json, call } = await serveGrpc();
    await call('state.put', { team: 'desk', key: 'k', value: 'x'.repeat(100_000) });
    const output = await json('muster.v1.StateService/Put', { team: 'desk', key: 'k', value: 1, expected_version: 7 });
    expect(output).toMatch(/is at version 1[^]*"code": "version_mismatch"/);
  });

  it('checks and watches health', async () => {
    const { json, start, server } = await serveGrpc();
    expect(await json('grpc.health.v1.Health/Check')).toEqual({ status: 'SERVING' });
    expect(await json('grpc.health.v1.Health/Check', { service: 'muster.v1.TeamService' })).toEqual({
      status: 'SERVING',
    });
    expect(await json('grpc.health.v1.Health/Check', { service: 'other' })).toContain('NotFound');

    const watching = start('grpc.health.v1.Health/Watch');
    await eventually(() => watching.output().includes('"SERVING"'));
    await server.close();
    await eventually(() => watching.output().includes('"NOT_SERVING"'));
  });
});

describeWith(['buf', 'grpcurl'], 'buf', () => {
  const buf = async (...args) => {
    const { exited, output } = launch(program('buf'), args);
    return [await exited, output()];
  };

  it('finds no fault in the proto file', async () => {
    expect(await buf('lint', 'proto')).toEqual([0, '']);
  });

  it('finds that reflection and the proto file say the same', async () => {
    const { grpcurl } = await serveGrpc();
    const reflected = join(scratchFolder(), 'reflected.binpb');
    await grpcurl('describe', undefined, ['-protoset-out', reflected]);
    const only = ['--config', '{"version":"v2","breaking":{"use":["FILE"],"ignore":["google","grpc"]}}'];
    const built = join(scratchFolder(), 'built.binpb');
    await buf('build', 'proto', '-o', built);
    expect(await buf('breaking', reflected, '--against', built, ...only)).toEqual([0, '']);
    expect(await buf('breaking', built, '--against', reflected, ...only)).toEqual([0, '']);
  });
});
