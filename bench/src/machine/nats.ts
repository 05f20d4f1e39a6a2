import { delimiter } from 'node:path';
import { jsonClient } from './http.js';
import { freePort, launch, retried } from './programs.js';

export async function startNats(): Promise<{ url: string } & AsyncDisposable> {
  const [port, monitor] = [String(await freePort()), String(await freePort())];
  const nats = launch('nats-server', ['-a', '127.0.0.1', '-p', port, '-m', monitor], {
    stdio: 'ignore',
    env: { PATH: [process.env.PATH, '/usr/sbin'].join(delimiter) },
  });
  const ask = jsonClient(`http://127.0.0.1:${monitor}`);
  await nats.whileAlive(retried(() => ask('GET', '/healthz')));
  return { url: `nats://127.0.0.1:${port}`, [Symbol.asyncDispose]: nats[Symbol.asyncDispose] };
}
