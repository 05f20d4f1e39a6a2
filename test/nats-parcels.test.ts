import { randomBytes } from 'node:crypto';
import { connect, headers } from 'nats';
import { connectionOptions, pack, PARCEL_HEADER, parcelsCollected, unpack } from '#lib/nats';
import { atEnd } from './harness/cleanup.js';
import { startNats } from './harness/nats.js';
import { describeWith } from './harness/programs.js';

const MIB = 1024 * 1024;

async function join(url) {
  const connection = await connect(connectionOptions(url));
  atEnd(() => connection.close());
  return connection;
}

function naming(parcel) {
  const named = headers();
  named.set(PARCEL_HEADER, parcel);
  return { data: new Uint8Array(), headers: named };
}

describeWith(['nats-server'], 'parcels', () => {
  it('carry requests and replies of any size through a queue group', async () => {
    const { port } = await startNats(['--user', 'node', '--pass', 'p@ss,/word']);
    const url = `nats://node:${encodeURIComponent('p@ss,/word')}@127.0.0.1:${port}`;
    const [sender, ...workers] = await Promise.all([join(url), join(url), join(url)]);
    for (const worker of workers) {
      const callback = async (_, request) => {
        const { data, headers } = pack(worker, Buffer.from(await unpack(worker, request, 4 * MIB)).reverse());
        request.respond(data, { headers });
      };
      worker.subscribe('reverse', { queue: 'workers', callback });
      await worker.flush();
    }

    for (const size of [0, 10, MIB - 4096, MIB - 4095, 2 * (MIB - 4096), 4 * MIB]) {
      const bytes = randomBytes(size);
      const { data, headers } = pack(sender, bytes);
      const reply = await sender.request('reverse', data, { headers, timeout: 30_000 });
      expect(
        Buffer.from(bytes)
          .reverse()
          .equals(await unpack(sender, reply, Infinity)),
      ).toBe(true);
    }
    await Promise.all([sender, ...workers].map(parcelsCollected));
  });

  it('are refused when too large, gone, short, or named outside an inbox', async () => {
    const connection = await join((await startNats()).url);
    connection.subscribe('_INBOX.short.parcel', { callback: (_, request) => request.respond() });
    const refusal = (message) => unpack(connection, message, 100).catch(({ code }) => code);

    expect(await refusal({ data: new Uint8Array(101) })).toBe('over_limit');
    expect(await refusal(naming('_INBOX.a 101'))).toBe('over_limit');
    expect(await refusal(naming('_INBOX.gone 5'))).toBe('unavailable');
    expect(await refusal(naming('_INBOX.short 5'))).toBe('invalid');
    for (const parcel of ['muster.node.1 5', '_INBOX.> 5', '_INBOX.a b 5', '_INBOX.a', '_INBOX.a -1'])
      expect(await refusal(naming(parcel))).toBe('invalid');
  });
});
