// The typed client: apply a team, post a message, and follow its chain.
//   MUSTER_URL=http://127.0.0.1:7700 MUSTER_TOKEN=… node examples/integrations/client.mjs
import { MusterClient } from 'muster/client';

const muster = new MusterClient({ url: process.env.MUSTER_URL, token: process.env.MUSTER_TOKEN });

await muster.call('team.apply', {
  name: 'greeters',
  model: 'scripted',
  agents: [{ name: 'host' }],
  script: [{ agent: 'host', say: 'Welcome! You said: {{text}}' }],
});
const { id, chain } = await muster.call('message.post', { team: 'greeters', text: 'Hello from the client' });

// A message's ID is the `seq` of its event, so nothing that followed it is missed.
for await (const event of muster.follow({ team: 'greeters', after: id })) {
  if (event.chain !== chain) continue;
  if (event.type === 'message.posted') console.log(`${event.data.author}: ${event.data.text}`);
  if (event.type === 'chain.ended') break;
}
