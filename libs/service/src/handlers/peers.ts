import type { peerOperations, PeerView } from '#lib/api';
import { iso } from '#lib/rules';
import { fold } from '#lib/team';
import { newId } from '../access/tokens.js';
import { requireUsableUrl } from '../access/urls.js';
import type { A2aClient } from '../peers/a2a-client.js';
import type { Peer } from '../peers/directory.js';
import { idAt } from '../peers/peers.js';
import { DONE, type AccountContext, type Handlers } from './context.js';
import { exposureHandlers } from './exposures.js';
import { pageByName } from './paging.js';

const CARD_TIME = 10_000;
const REQUEST_TIME = 60_000;

function viewOf({ name, url, sealed_key, created_at }: Peer): PeerView {
  return { name, url, has_key: sealed_key !== null, created_at: iso(created_at) };
}

async function reach(name: string, context: AccountContext, wait = 0): Promise<{ peer: Peer; client: A2aClient }> {
  const { peers } = context.parts.features;
  const peer = await peers.directory.require(context.principal.account, name);
  return { peer, client: await peers.clientFor(peer, AbortSignal.timeout(wait + REQUEST_TIME)) };
}

export const peerHandlers: Handlers<typeof peerOperations> = {
  ...exposureHandlers,

  async 'peer.add'(wanted, context) {
    const { parts, principal } = context;
    const { peers } = parts.features;
    requireUsableUrl(wanted.url, context, 'Give a key instead.');
    const peer = await peers.directory.put(principal.account, wanted, parts.clock.now());
    const client = await peers.clientFor(peer, AbortSignal.timeout(CARD_TIME));
    return client.cardName().then(
      (agent) => ({ ...viewOf(peer), agent }),
      (error: Error) => ({ ...viewOf(peer), problem: error.message }),
    );
  },

  async 'peer.list'(request, { parts, principal }) {
    const peers = await parts.features.peers.directory.of(principal.account);
    return pageByName(request, peers, ({ folded_name }) => folded_name, viewOf);
  },

  async 'peer.remove'({ name }, { parts, principal }) {
    const { directory } = parts.features.peers;
    await directory.remove(await directory.require(principal.account, name));
    return DONE;
  },

  async 'peer.run'({ name, text, conversation }, context) {
    const { peer, client } = await reach(name, context);
    const { key = newId(), digest = '' } = context.request ?? {};
    const shared = conversation && idAt(peer, 'conversation', fold(conversation));
    return client.start({ id: idAt(peer, 'run', key, digest), context: shared, text, depth: 1 });
  },

  async 'peer.status'({ name, run, wait = 0 }, context) {
    const { client } = await reach(name, context, wait * 1000);
    return context.parts.features.peers.follow(client, run, wait * 1000, context.signal);
  },

  'peer.stop': async ({ name, run }, context) => (await reach(name, context)).client.stop(run),
};
