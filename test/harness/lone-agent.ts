import { VirtualClock } from '#lib/runtime';
import { endpoint, PROVIDERS } from './endpoint.js';
import { serve } from './server.js';
import { eventually } from './waiting.js';

/** A server with the team `solo`, whose one agent uses a provider of this kind at an endpoint that answers by `reply`. */
export async function loneAgent(kind, reply, { env, ...team } = {}) {
  const clock = new VirtualClock();
  const provider = await endpoint(reply);
  const muster = await serve({ clock, env: { ...PROVIDERS[kind].env(provider.url), ...env } });
  await muster.team('solo', ['bot'], { model: `${kind}/model`, ...team });
  const facts = async (type) => (await muster.events('solo', type)).map(({ data }) => data);
  return {
    ...muster,
    provider,
    clock,
    facts,
    posted: async () => (await muster.call('message.list', { team: 'solo' })).items.map(({ text }) => text),
    /** Runs a chain to its end, and skips each wait for a retry. */
    async ask(text = 'Hello') {
      const { chain } = await muster.call('message.post', { team: 'solo', text });
      return eventually(async () => {
        const held = (await facts('turn.held')).at(-1);
        if (held?.until > clock.now()) clock.advance(held.until - clock.now());
        const view = await muster.call('chain.get', { team: 'solo', chain });
        return view.status !== 'running' && view;
      }, 30_000);
    },
  };
}
