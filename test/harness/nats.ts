import { freePort, launch, program } from './programs.js';
import { eventually } from './waiting.js';

/** A real NATS server on loopback, which is stopped when the test ends. */
export async function startNats(args = []) {
  const port = await freePort();
  let server;
  const start = async () => {
    server = launch(program('nats-server'), [...args, '-a', '127.0.0.1', '-p', String(port)]);
    await eventually(() => server.output().includes('Server is ready'));
  };
  await start();
  return { url: `nats://127.0.0.1:${port}`, port, start, stop: () => server.stop() };
}
