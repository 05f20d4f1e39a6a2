// Serves a member that is marked `remote: true`.
// MUSTER_URL=… MUSTER_TOKEN=… node remote-agent.mjs TEAM AGENT
import { MusterClient } from 'muster/client';

const [team, agent] = process.argv.slice(2);
const muster = new MusterClient({ url: process.env.MUSTER_URL, token: process.env.MUSTER_TOKEN, retries: Infinity });

for (;;) {
  const { turn } = await muster.call('turn.take', { team, agent, wait: 30 });
  if (!turn) continue;
  const held = { team, agent, turn: turn.turn, lease: turn.lease };
  const heartbeat = setInterval(() => muster.call('turn.heartbeat', held).catch(() => {}), 10_000);
  try {
    const words = turn.wakes.flatMap((wake) => wake.text.split(/\s+/)).length;
    await muster.call('turn.call', {
      ...held,
      tool: 'memory_write',
      arguments: { name: 'last', text: `${words} words` },
    });
    await muster.call('turn.end', { ...held, text: `I counted ${words} words.` });
  } catch (error) {
    // A conflict means that the turn was stopped, or has gone to another holder.
    if (error.code !== 'conflict') throw error;
  } finally {
    clearInterval(heartbeat);
  }
}
