import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { connect, createInbox, headers } from 'nats';
import { PARCEL_HEADER, unpack } from '#lib/nats';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { describeWith, freePort, launch, program } from './harness/programs.js';
import { serve } from './harness/server.js';
import { natsCaller } from './harness/transports.js';
import { eventually } from './harness/waiting.js';

/** A Muster server behind a NATS server with the shipped configuration, and secrets from the shipped script. */
async function trial() {
  const file = join(scratchFolder(), 'secrets');
  execFileSync('sh', ['k8s/trial/make-secrets.sh', file]);
  const env = parseEnv(readFileSync(file, 'utf8'));
  const port = await freePort();
  const args = ['--config', 'k8s/trial/nats.conf', '-a', '127.0.0.1', '-p', String(port)];
  const nats = launch(program('nats-server'), args, { env });
  await eventually(() => nats.output().includes('Server is ready'));
  const servers = `127.0.0.1:${port}`;
  const MUSTER_NATS_URL = env.MUSTER_NATS_URL.replace('nats:4222', servers);
  const muster = await serve({ env: { MUSTER_NATS_URL, MUSTER_NATS_FEED: 'true' } });

  const as = async (user) => {
    const pass = env[`NATS_${user.toUpperCase()}_PASSWORD`];
    const connection = await connect({ servers, user, pass, inboxPrefix: `_INBOX_${user}` });
    atEnd(() => connection.close());
    return connection;
  };
  return { muster, servers, as, log: nats.output };
}

describeWith(['nats-server'], 'the shipped NATS configuration', () => {
  it('lets clients make requests of any size, and one of them hear its own account', async () => {
    const { muster, as } = await trial();
    const [app, worker] = [await as('app'), await as('worker')];
    const heard = [];
    app.subscribe('muster.events.main.>', { callback: (_, { subject }) => heard.push(subject) });
    await app.flush();
    const { token } = muster;
    await natsCaller(app)('team.apply', { name: 'solo', agents: [{ name: 'bot' }] }, { token });

    const value = '\0'.repeat(85_000);
    for (const key of ['a', 'b', 'c']) await muster.call('state.put', { team: 'solo', key, value });
    const request = Buffer.from(JSON.stringify({ team: 'solo', limit: 1000 }).padEnd(1_500_000));
    const inbox = createInbox('_INBOX_worker');
    worker.subscribe(`${inbox}.parcel`, {
      callback: (_, asked) => asked.respond(request.subarray(Number(asked.string())).subarray(0, 1_000_000)),
    });
    const sent = headers();
    sent.set('Authorization', `Bearer ${token}`);
    sent.set(PARCEL_HEADER, `${inbox} ${request.length}`);
    const reply = await worker.request('muster.v1.event.list', '', { headers: sent, timeout: 60_000 });

    expect(reply.headers.get(PARCEL_HEADER)).toMatch(/^_INBOX_muster\./);
    const { items } = JSON.parse(Buffer.from(await unpack(worker, reply, Infinity)));
    expect(items.some(({ data }) => data.value === value)).toBe(true);
    await eventually(() => heard.some((subject) => subject.endsWith('.team.applied')));
  });

  it("keeps a client from others' requests, replies and events, and from the nodes' subjects", async () => {
    const { servers, as, log } = await trial();
    await expect(connect({ servers })).rejects.toThrow('Authorization Violation');
    const [app, worker] = [await as('app'), await as('worker')];
    const refusalOf = (connection, subject) =>
      new Promise((resolve) => connection.subscribe(subject, { callback: (error) => resolve(error?.code) }));

    const secret = ['muster.v1.>', 'muster.v1.message.post', 'muster.node.>', 'muster.node.hints', '_INBOX_muster.>'];
    const forbidden = new Map([
      [app, [...secret, '>', 'muster.events.>', 'muster.events.other.>', '_INBOX_worker.>']],
      [worker, [...secret, '>', 'muster.events.main.>', '_INBOX_app.>']],
    ]);
    for (const [connection, subjects] of forbidden) {
      for (const subject of subjects) expect(await refusalOf(connection, subject)).toBe('PERMISSIONS_VIOLATION');
    }

    const forged = ['muster.node.hints', 'muster.events.main.t.chain.ended', '_INBOX_muster.a.b', '_INBOX_app.a.b'];
    for (const subject of forged) {
      worker.publish(subject);
      await eventually(() => log().includes(`Publish Violation - User "worker", Subject "${subject}"`), 10_000);
    }
  });
});
