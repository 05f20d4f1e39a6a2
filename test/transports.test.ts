import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { startNats } from './harness/nats.js';
import { startPostgres } from './harness/postgres.js';
import { describeWith, freePort } from './harness/programs.js';
import { serve } from './harness/server.js';
import { natsClient, serveAll, TRANSPORTS } from './harness/transports.js';
import { eventually, latch } from './harness/waiting.js';

const [KIB, MIB] = [1024, 1024 * 1024];

const nested = (levels) => (levels === 0 ? 1 : { in: nested(levels - 1) });

/** A team file of exactly this many bytes. */
function fileOf(bytes) {
  const agents = Array.from({ length: 11 }, (_, at) => ({ name: `a${at}`, soul: at < 10 ? 'x'.repeat(200_000) : '' }));
  const file = { name: 'large', agents };
  agents[10].soul = 'y'.repeat(bytes - JSON.stringify(file).length);
  return file;
}

describeWith(['nats-server'], 'on each transport', () => {
  it.each(TRANSPORTS)(
    '%s carries all that is within the limits, and names the limit that is passed',
    async (transport) => {
      const { via, team } = await serveAll();
      const ask = via[transport];
      await team('desk', ['bot']);
      const put = (value) => ask('state.put', { team: 'desk', key: 'k', value });
      const overLimit = (limit) => ({ error: { code: 'over_limit', detail: expect.stringContaining(String(limit)) } });

      // The second is what grows most in protobuf.
      for (const value of ['x'.repeat(512 * KIB - 2), Array(256 * KIB - 1).fill(7), nested(64)]) {
        expect((await put(value)).error).toBeUndefined();
        const { value: stored } = await ask('state.get', { team: 'desk', key: 'k' });
        expect(JSON.stringify(stored) === JSON.stringify(value)).toBe(true);
      }
      expect(await put('x'.repeat(512 * KIB - 1))).toMatchObject(overLimit(512 * KIB));
      for (const levels of [65, 1000])
        expect((await put(nested(levels))).error).toMatchObject({
          code: 'invalid',
          detail: expect.stringContaining('64'),
        });

      expect(await ask('message.post', { team: 'desk', text: 'x'.repeat(256 * KIB) })).toHaveProperty('chain');
      expect(await ask('message.post', { team: 'desk', text: 'x'.repeat(256 * KIB + 1) })).toMatchObject(
        overLimit(256 * KIB),
      );

      expect(await ask('team.apply', fileOf(2 * MIB + KIB))).toMatchObject(overLimit(2 * MIB));
      expect((await ask('team.apply', fileOf(2 * MIB))).changes).toContain('created the team');
      const { agents } = await ask('team.export', { team: 'large' });
      expect(agents.every(({ soul }, at) => soul === fileOf(2 * MIB).agents[at].soul)).toBe(true);
    },
  );

  it('any text, key and name comes back on every other as it was sent', async () => {
    const { via, team } = await serveAll();
    const text = '\ufeffNUL \0, "quotes", \\, \r\n, \u2028, é and e\u0301, שלום, 👩‍👩‍👧';
    const value = JSON.parse(`{"__proto__": {"polluted": true}, "constructor": null, "": [${JSON.stringify(text)}]}`);
    const names = ['__proto__', 'a.b', '*', '>', '100% é?#'];
    for (const [at, name] of names.entries()) {
      const writer = via[TRANSPORTS[at % 3]];
      await team(name, [name]);
      await writer('message.post', { team: name, text, thread: name, to: name });
      for (const key of [name, 'a/b', 'nul\0']) await writer('state.put', { team: name, key, value });

      for (const reader of Object.values(via)) {
        expect((await reader('message.list', { team: name, thread: name })).items[0].text).toBe(text);
        expect(await reader('agent.get', { team: name, agent: name })).toMatchObject({ name });
        for (const key of [name, 'a/b', 'nul\0']) {
          const found = await reader('state.get', { team: name, key });
          expect([found.key, JSON.stringify(found.value)]).toEqual([key, JSON.stringify(value)]);
        }
      }
    }
    expect({}.polluted).toBeUndefined();
  });

  it('an idempotency key holds across them', async () => {
    const { via, team, events } = await serveAll();
    await team('desk', ['bot']);
    const post = (transport, text) => via[transport]('message.post', { team: 'desk', text }, { key: 'once' });
    const [first, ...others] = await Promise.all(TRANSPORTS.map((transport) => post(transport, 'hi')));

    expect(others).toEqual([first, first]);
    expect(await events('desk', 'message.received')).toHaveLength(1);
    for (const transport of TRANSPORTS) expect((await post(transport, 'other')).error.code).toBe('key_reused');
  });
});

describeWith(['nats-server', 'postgres'], 'a node that leaves a cluster', () => {
  it('fails its readiness check first, and then no request on any transport', async () => {
    const [asked, answer] = [latch(), latch()];
    const env = { MUSTER_DATABASE_URL: (await startPostgres()).url, MUSTER_SECRET: 'the same on both nodes' };
    const settings = { env, grace: 60_000, behave: () => (asked.open(), answer.opened) };
    const { via, team, call, http, server, nats } = await serveAll(settings);
    await team('desk', ['bot']);
    const { chain } = await call('message.post', { team: 'desk', text: 'hi' });
    await asked.opened;
    const waiting = TRANSPORTS.map((transport) => via[transport]('chain.get', { team: 'desk', chain, wait: 300 }));
    const staying = await serve({ ...settings, natsUrl: nats.url });

    let [isClosed, written] = [false, 0];
    const closed = server.close().then(() => (isClosed = true));
    const put = async (transport) => {
      expect((await via[transport]('state.put', { team: 'desk', key: 'k', value: transport })).error).toBeUndefined();
      written++;
    };
    // NATS is its own load balancer, so these go on to the very end.
    const writers = Array.from({ length: 4 }, async () => {
      while (!isClosed) await put('nats');
    });
    const unready = await http('GET', '/readyz');
    expect([unready.status, unready.headers.get('connection')]).toEqual([503, 'close']);
    for (const transport of TRANSPORTS) await put(transport);
    answer.open('Finished in time.');

    for (const result of await Promise.all(waiting)) expect(result).toMatchObject({ result: 'Finished in time.' });
    await Promise.all([closed, ...writers]);
    expect(await staying.call('state.get', { team: 'desk', key: 'k' })).toMatchObject({ version: written });
  });
});

describeWith(['nats-server'], 'a shutdown', () => {
  it('finishes a request whose body is still on its way', async () => {
    const { url, token, server } = await serve();
    const headers = { authorization: `Bearer ${token}`, expect: '100-continue' };
    const slow = request(`${url}/v1/tokens`, { method: 'POST', headers });
    await once(slow, 'continue');
    const closed = server.close();
    await eventually(() =>
      fetch(`${url}/healthz`).then(
        () => false,
        () => true,
      ),
    );

    slow.end(JSON.stringify({ name: 'late', role: 'viewer' }));
    const [response] = await once(slow, 'response');
    expect(response.resume().statusCode).toBe(200);
    await closed;
  });

  it.each(['port', 'grpcPort'])('after a start that found its %s taken leaves nothing open', async (which) => {
    const taken = createServer().listen(0, '127.0.0.1');
    await once(taken, 'listening');
    atEnd(() => taken.close());
    const nats = await startNats();
    const settings = { data: scratchFolder(), natsUrl: nats.url, port: await freePort(), grpcPort: await freePort() };

    await expect(serve({ ...settings, [which]: taken.address().port })).rejects.toThrow('Choose another port');
    expect(existsSync(join(settings.data, 'server.json'))).toBe(false);
    await expect((await natsClient(nats.url)).request('muster.v1.team.list')).rejects.toMatchObject({ code: '503' });
    // This needs both ports and the data folder's lock.
    expect((await (await serve(settings)).http('GET', '/readyz')).status).toBe(200);
  });
});
