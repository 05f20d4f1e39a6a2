// A server process for tests that kill, freeze and restart it. Its model and its tool are HTTP calls to the test.
import { keepHeapSmall } from '../../dist/apps/server/src/heap.js';
import { startServer } from '../../dist/apps/server/src/server.js';

const { TEST_OUTSIDE_URL, TEST_LEASE, TEST_WINDOW = '200000' } = process.env;

async function ask(path, body, signal) {
  const response = await fetch(TEST_OUTSIDE_URL + path, { method: 'POST', body: JSON.stringify(body), signal });
  return response.json();
}

keepHeapSmall();
const server = await startServer({
  lease: TEST_LEASE ? Number(TEST_LEASE) : undefined,
  providers: {
    mock: (name) => ({
      id: `mock/${name}`,
      contextWindow: Number(TEST_WINDOW),
      maxOutput: 1000,
      answer: ({ situation, messages, signal }) =>
        ask('/model', { ...situation, pid: process.pid, messages: messages.slice(-1) }, signal),
    }),
  },
  tools: [
    {
      name: 'send_email',
      description: 'Sends an e-mail.',
      parameters: { type: 'object' },
      run: (args, { key, signal }) => ask('/tool', { args, key }, signal),
    },
  ],
});
process.once('SIGTERM', () => server.close().then(() => process.exit(0)));
console.log(`listening ${server.url}`);
