// A gRPC client that is made from the proto file. Start the server with --grpc-port 7701.
//   MUSTER_GRPC=127.0.0.1:7701 MUSTER_TOKEN=… node examples/integrations/grpc.mjs
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';

const file = fileURLToPath(new URL('../../proto/muster/v1/muster.proto', import.meta.url));
const { v1 } = grpc.loadPackageDefinition(loadSync(file, { keepCase: true, longs: Number })).muster;
const [teams, messages, events] = [v1.TeamService, v1.MessageService, v1.EventService].map(
  (Service) => new Service(process.env.MUSTER_GRPC, grpc.credentials.createInsecure()),
);
const signed = new grpc.Metadata();
signed.set('authorization', `Bearer ${process.env.MUSTER_TOKEN}`);

// A list that may be left out is wrapped in `items`.
await promisify(teams.Apply).call(
  teams,
  {
    name: 'greeters',
    model: 'scripted',
    agents: { items: [{ name: 'host' }] },
    script: { items: [{ agent: 'host', say: 'Welcome! You said: {{text}}' }] },
  },
  signed,
);
const { id, chain } = await promisify(messages.Post).call(
  messages,
  { team: 'greeters', text: 'Hello from gRPC' },
  signed,
);

const stream = events.Follow({ team: 'greeters', after: id }, signed);
for await (const { event } of stream) {
  if (event.chain !== chain) continue;
  const { author, text } = event.data.fields;
  if (event.type === 'message.posted') console.log(`${author.stringValue}: ${text.stringValue}`);
  if (event.type === 'chain.ended') break;
}
stream.cancel();
