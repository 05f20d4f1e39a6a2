// A bare NATS client, with nothing of Muster's. Start the server with MUSTER_NATS_URL and MUSTER_NATS_FEED=true.
//   MUSTER_NATS_URL=nats://127.0.0.1:4222 MUSTER_TOKEN=… node examples/integrations/nats.mjs
import { connect, headers } from 'nats';

const nats = await connect({ servers: process.env.MUSTER_NATS_URL });
const signed = headers();
signed.set('Authorization', `Bearer ${process.env.MUSTER_TOKEN}`);

async function call(operation, input) {
  const reply = await nats.request(`muster.v1.${operation}`, JSON.stringify(input), {
    headers: signed,
    timeout: 30_000,
  });
  const output = reply.json();
  if (output.error) throw new Error(`${output.error.code}: ${output.error.detail}`);
  return output;
}

await call('team.apply', {
  name: 'greeters',
  model: 'scripted',
  agents: [{ name: 'host' }],
  script: [{ agent: 'host', say: 'Welcome! You said: {{text}}' }],
});
const team = await call('team.get', { team: 'greeters' });

// The feed is live only, so subscribe before posting.
const feed = nats.subscribe(`muster.events.*.${team.id}.>`);
const { chain } = await call('message.post', { team: 'greeters', text: 'Hello from NATS' });

for await (const message of feed) {
  const event = message.json();
  if (event.chain !== chain) continue;
  if (event.type === 'message.posted') console.log(`${event.data.author}: ${event.data.text}`);
  if (event.type === 'chain.ended') break;
}
await nats.close();
