import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { atEnd } from './cleanup.js';

/** Stands in front of the test's Postgres, and can cut a connection after a statement has run and before its answer. */
export async function lossyProxy(postgres) {
  let wanted;
  const sockets = new Set();
  const server = createServer((client) => {
    const upstream = connect(postgres.port, '127.0.0.1');
    let doomed;
    client.on('data', (bytes) => {
      if (wanted && bytes.includes(wanted.marker)) [doomed, wanted] = [wanted, undefined];
      upstream.write(bytes);
    });
    upstream.on('data', (bytes) => {
      if (!doomed) return void client.write(bytes);
      // "Ready for query" ends an answer, and comes only after the commit.
      if (!bytes.includes('Z\0\0\0\x05I')) return;
      client.destroy();
      doomed.resolve();
    });
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(one);
      one
        .setNoDelay()
        .on('error', () => {})
        .on('close', () => other.destroy());
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: postgres.url.replace(`:${postgres.port}/`, `:${server.address().port}/`),
    /** Resolves when the answer to the next statement that holds `marker` has been dropped. */
    dropAnswerTo: (marker) => new Promise((resolve) => (wanted = { marker, resolve })),
  };
}
