import type { ErrandContext, Lookup, RunErrand } from '#lib/agent';
import { listed } from '#lib/json';
import { readContacts, type TeamHost } from '#lib/projections';
import { isRefusal, Refusal } from '#lib/rules';
import {
  findMember,
  fold,
  isLocal,
  isWellFormed,
  messageAgent,
  PEER_TURN,
  readAddress,
  writeAddress,
  type BotAddress,
  type PeerReply,
  type PeerTurn,
} from '#lib/team';
import { Feature } from '../feature.js';
import { InOrder } from '../in-order.js';
import type { Peers } from '../peers/peers.js';

const MOST_SUGGESTED = 1000;

export class Deliveries extends Feature {
  override readonly lookups: Record<string, Lookup> = {
    [messageAgent.name]: async ({ to }, { place }) => ({ ...(await this.locate(place.host, to as string)) }),
  };

  override readonly errands: Record<string, RunErrand> = {
    [PEER_TURN]: (input, context) => this.takePeerTurn(input as PeerTurn, context),
  };

  private readonly conversations = new InOrder();

  /** Errands run side by side, and the network keeps no order, so each turn waits for the one before it. */
  private async takePeerTurn(turn: PeerTurn, context: ErrandContext): Promise<PeerReply> {
    const { host, signal } = context;
    const waiting = (): unknown => host.state.deliveries.summonses.get(turn.owner);
    const summons = waiting();
    const line = JSON.stringify([host.stream.id, fold(turn.peer), turn.conversation]);
    return this.conversations.run(line, async () => {
      const peer = await this.requirePeer(host.stream.account, turn.peer);
      signal.throwIfAborted();
      return this.peers.takeTurn({ ...turn, peer }, { ...context, isWithdrawn: () => waiting() !== summons });
    });
  }

  private get peers(): Peers {
    return this.parts.features.peers;
  }

  /** The bot that an address means in the host's team, in its own spelling. A refusal says which there are. */
  async locate({ state, stream: { account } }: TeamHost, written: string): Promise<BotAddress> {
    const home = state.settings.name;
    const address = readAddress(written, home);
    if (address.peer) return { name: await this.requirePeer(account, address.name), peer: true };
    const member = isLocal(address) && findMember(state, address.name);
    if (member) return { name: member.name };
    try {
      if (isWellFormed(address)) {
        // An address that names this team must not be sought in others.
        const sought = isLocal(address) && written.includes('/') ? { ...address, team: home } : address;
        const { team, agent } = await this.parts.features.bots.resolve(account, writeAddress(sought), home);
        return readAddress(`${team}/${agent}`, home);
      }
    } catch (error) {
      if (!isRefusal(error, 'not_found')) throw error;
    }
    const known = await this.addresses(account, home);
    throw new Refusal('not_found', `No bot has the address ${JSON.stringify(written)}. Addresses: ${listed(known)}.`);
  }

  private async requirePeer(account: string, name: string): Promise<string> {
    const names = await this.peers.names(account);
    const peer = names.find((known) => fold(known) === fold(name));
    if (peer === undefined) throw new Refusal('not_found', `No peer ${JSON.stringify(name)}. Peers: ${listed(names)}.`);
    return peer;
  }

  /** The team's own first, since only the first few are shown. */
  private async addresses(account: string, home: string): Promise<string[]> {
    const bots = await readContacts(this.parts.store, { account, kind: 'bot', limit: MOST_SUGGESTED });
    const found = bots.filter(({ father }) => !father).map(({ team, name }) => readAddress(`${team}/${name}`, home));
    const peers = (await this.peers.names(account)).map((name) => ({ name, peer: true }) as const);
    return [...found.filter(isLocal), ...peers, ...found.filter((one) => !isLocal(one))].map(writeAddress);
  }
}
