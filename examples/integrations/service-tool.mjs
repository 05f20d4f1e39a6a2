// Offers a tool to every agent whose `tools` list names it, and carries out its calls.
// MUSTER_URL=… MUSTER_TOKEN=… node service-tool.mjs
import { MusterClient } from 'muster/client';

const muster = new MusterClient({ url: process.env.MUSTER_URL, token: process.env.MUSTER_TOKEN, retries: Infinity });
const orders = new Map([['A-17', { status: 'shipped', carrier: 'rail' }]]);

await muster.call('tool.offer', {
  name: 'order_status',
  description: 'Looks up an order by its number.',
  parameters: { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] },
  repeatable: true,
});

for (;;) {
  const { call } = await muster.call('call.take', { tools: ['order_status'], wait: 30 });
  if (!call) continue;
  // Work that can take longer than the lease's 30 seconds also sends `call.heartbeat`.
  const result = orders.get(call.arguments.order);
  const ending = result ? { result } : { error: 'There is no such order.' };
  await muster.call('call.end', { team: call.team, turn: call.turn, lease: call.lease, ...ending }).catch((error) => {
    if (error.code !== 'conflict') throw error;
  });
}
