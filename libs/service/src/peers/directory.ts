import type { AddPeer } from '#lib/api';
import { listed } from '#lib/json';
import type { Store } from '#lib/log';
import { Refusal, type Instant } from '#lib/rules';
import { fold, nameProblem } from '#lib/team';
import { Sealer } from '../access/sealing.js';
import { newId } from '../access/tokens.js';

export interface Peer {
  account: string;
  folded_name: string;
  /** Random. It keeps the IDs of this account's messages and contexts apart from anyone else's at the peer. */
  id: string;
  name: string;
  url: string;
  sealed_key: string | null;
  created_at: Instant;
}

const MOST_PEERS = 200;

/** A day longer than any delivery waits. */
const RUN_LIFETIME = 8 * 24 * 60 * 60 * 1000;

/** The accounts' peers, and the runs that they have taken. Both are kept outside the log, and keys are encrypted. */
export class Directory {
  private readonly sealer: Sealer;

  constructor(
    private readonly store: Store,
    secret: string,
  ) {
    this.sealer = new Sealer(secret, 'keys of peers');
  }

  async put(account: string, { name, url, key }: AddPeer, now: Instant): Promise<Peer> {
    const problem = nameProblem(name);
    if (problem) throw new Refusal('invalid', `The peer's name ${JSON.stringify(name)} ${problem}.`);
    if ((await this.of(account)).filter((peer) => peer.folded_name !== fold(name)).length >= MOST_PEERS)
      throw new Refusal('over_limit', `An account has at most ${MOST_PEERS} peers.`);
    const { href } = new URL(url);
    const sealed = key === undefined ? null : this.sealer.sealText(key, `${account} ${href}`);
    const [peer] = await this.store.sql<Peer>`
      INSERT INTO peers VALUES (${account}, ${fold(name)}, ${newId()}, ${name}, ${href}, ${sealed}, ${now})
      ON CONFLICT (account, folded_name)
      DO UPDATE SET name = excluded.name, url = excluded.url, sealed_key = excluded.sealed_key RETURNING *`;
    return peer as Peer;
  }

  async of(account: string): Promise<Peer[]> {
    const peers = await this.store.sql<Peer>`SELECT * FROM peers WHERE account = ${account}`;
    return peers.sort((a, b) => (a.folded_name < b.folded_name ? -1 : 1));
  }

  async require(account: string, name: string): Promise<Peer> {
    const peers = await this.of(account);
    const peer = peers.find(({ folded_name }) => folded_name === fold(name));
    if (peer) return peer;
    throw new Refusal('not_found', `No peer ${JSON.stringify(name)}. Peers: ${listed(peers.map((one) => one.name))}.`);
  }

  async remove({ account, folded_name }: Peer): Promise<void> {
    await this.store.sql`DELETE FROM peers WHERE account = ${account} AND folded_name = ${folded_name}`;
  }

  keyOf({ account, name, url, sealed_key }: Peer): string | undefined {
    try {
      return sealed_key ? this.sealer.openText(sealed_key, `${account} ${url}`) : undefined;
    } catch {
      throw new Refusal(
        'conflict',
        `The key of the peer ${name} was stored under another MUSTER_SECRET. Add it again.`,
      );
    }
  }

  /** A2A lets an agent run a message again that it has already had, so a message that was taken is never sent twice. */
  async noteRun(message: string, run: string, now: Instant): Promise<void> {
    await this.store
      .sql`INSERT INTO peer_runs VALUES (${message}, ${JSON.stringify(run)}, ${now}) ON CONFLICT DO NOTHING`;
    await this.store.sql`DELETE FROM peer_runs WHERE created_at < ${now - RUN_LIFETIME}`;
  }

  async runOf(message: string): Promise<string | undefined> {
    const [row] = await this.store.sql<{ run: string }>`SELECT run FROM peer_runs WHERE message = ${message}`;
    return row && (JSON.parse(row.run) as string);
  }
}
