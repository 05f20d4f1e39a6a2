import { once } from 'node:events';
import { describeWith, launch } from './harness/programs.js';
import { serve } from './harness/server.js';
import { serveAll } from './harness/transports.js';

/** The examples import the package by its name, and so run the build. */
async function example(name, env = {}) {
  const { child, output } = launch(process.execPath, [`examples/integrations/${name}.mjs`], { env });
  const [code] = await once(child, 'close');
  return [code, output()];
}

it('runs the example of the typed client', async () => {
  const { url, token } = await serve();
  expect(await example('client', { MUSTER_URL: url, MUSTER_TOKEN: token })).toEqual([
    0,
    'host: Welcome! You said: Hello from the client\n',
  ]);
});

it('runs the example of gRPC', async () => {
  const { server, token } = await serve({ grpcPort: 0 });
  expect(await example('grpc', { MUSTER_GRPC: server.grpcAddress, MUSTER_TOKEN: token })).toEqual([
    0,
    'host: Welcome! You said: Hello from gRPC\n',
  ]);
});

it('runs the example of the Nest module', async () => {
  expect(await example('nest-module')).toEqual([0, 'Refunded order A-17.\nclerk: It is on its way.\n']);
});

describeWith(['nats-server'], 'with NATS', () => {
  it('runs the example of a bare client', async () => {
    const { nats, token } = await serveAll({ natsFeed: true });
    expect(await example('nats', { MUSTER_NATS_URL: nats.url, MUSTER_TOKEN: token })).toEqual([
      0,
      'user: Hello from NATS\nhost: Welcome! You said: Hello from NATS\n',
    ]);
  });
});
