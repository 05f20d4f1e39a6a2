import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { atEnd } from './harness/cleanup.js';
import { startNats } from './harness/nats.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith, freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

async function installation() {
  const [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
  const usual = {
    MUSTER_DATABASE_URL: postgres.url,
    MUSTER_NATS_URL: nats.url,
    MUSTER_SECRET: 'the-secret-of-all-nodes',
  };
  const start = (env, settings) => serve({ behave: () => 'Here.', env: { ...usual, ...env }, ...settings });
  const shardsOf = async (name) =>
    postgres.query('SELECT id, epoch FROM shards JOIN nodes USING (run) WHERE name = $1 ORDER BY id', [name]);
  const holds = (name, count) => eventually(async () => (await shardsOf(name)).length === count);
  return { nats, start, shardsOf, holds };
}

/** Another way to a port, which the test can cut. */
async function wireTo(port) {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket);
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
  });
  const own = await freePort();
  const mend = () => server.listen(own, '127.0.0.1');
  const cut = () => server.close() && sockets.forEach((socket) => socket.destroy());
  await once(mend(), 'listening');
  atEnd(cut);
  return { port: own, cut, mend };
}

async function expectServed(node) {
  for (const team of ['a', 'b', 'c', 'd', 'e', 'f']) {
    await node.team(team, ['bot']);
    expect((await node.run(team, 'Anyone?')).result).toBe('Here.');
  }
}

describeWith(['postgres', 'nats-server'], 'a node that is set up wrongly', () => {
  it('does not start with another secret or on a taken port, and leaves the running node undisturbed', async () => {
    const { start, shardsOf } = await installation();
    const port = await freePort();
    const running = await start({ MUSTER_NODE: 'n1' }, { port, lease: 60_000 });
    const before = await shardsOf('n1');

    await expect(start({ MUSTER_SECRET: 'a-mistyped-secret' })).rejects.toThrow(
      'The node n1 runs on this database with another MUSTER_SECRET',
    );
    await expect(start({ MUSTER_NODE: 'n1' }, { port })).rejects.toThrow('Choose another port');
    expect(await shardsOf('n1')).toEqual(before);
    await expectServed(running);
  });

  it("does not replace the other nodes' operator token with its own", async () => {
    const { start } = await installation();
    const [first, second] = [await start({ MUSTER_TOKEN: 'one' }), await start({ MUSTER_TOKEN: 'two' })];
    await expectServed(first);
    await expectServed(second);
  });

  it('gives its teams to the nodes that have NATS if it has none', async () => {
    const { start, holds } = await installation();
    const lone = await start({ MUSTER_NODE: 'lone', MUSTER_NATS_URL: '' });
    await expectServed(lone);
    const joined = await start({ MUSTER_NODE: 'joined' });
    await holds('joined', 64);
    await expectServed(joined);
    expect((await lone.http('GET', '/readyz')).status).toBe(503);
  });

  it('gives them up while it alone is cut off from NATS, and takes its share again afterwards', async () => {
    const { nats, start, holds } = await installation();
    const wire = await wireTo(nats.port);
    const connected = await start({ MUSTER_NODE: 'n1' });
    await start({ MUSTER_NODE: 'n2', MUSTER_NATS_URL: `nats://127.0.0.1:${wire.port}` });
    await holds('n2', 32);
    wire.cut();
    await holds('n1', 64);
    await expectServed(connected);
    wire.mend();
    await holds('n2', 32);
  });

  it('passes requests on once a later process has taken its name', async () => {
    const { start } = await installation();
    const earlier = await start({ MUSTER_NODE: 'twin' });
    const later = await start({ MUSTER_NODE: 'twin' });
    await eventually(() => earlier.server.muster.parts.runtime.shardsHeld === 0);
    await expectServed(earlier);
    await expectServed(later);
  });
});
