import type { Placement } from '#lib/connectors';
import type { Store } from '#lib/log';
import { Refusal, type Instant } from '#lib/rules';
import { Sealer } from '../access/sealing.js';
import { Recent } from '../recent.js';

/** Where a secret is kept. A team file can name only those of the kind `tool`. */
export interface Slot {
  account: string;
  kind: 'tool' | 'model';
  name: string;
  /** The identity of the agent whose own it is. Left out: the account's. */
  holder?: string;
}

/** What its owner meant it for. It is stored in the clear, and the secret opens only beside it. */
export interface Terms extends Placement {
  /** The beginnings of the URLs that it may be sent to. */
  urls?: string[];
  /** The stdio servers that it may be given to, each with the digest of its definition. */
  grants?: { team: string; server: string; digest: string }[];
  /** For a login: the operator's OAuth client that it was made with. */
  client?: string;
}

export interface Secret {
  /** A key, or a login's access token. */
  value: string;
  refresh?: string;
  /** When the access token is to be replaced, which is a little before it expires. */
  due?: Instant;
  /** The OAuth server has refused the refresh token. */
  ended?: true;
}

/** Where the agent that holds a credential is now. */
export interface Home {
  stream: string;
  agent: string;
}

export interface Credential extends Slot {
  terms: Terms;
  /** Undefined if it was stored under another `MUSTER_SECRET`. */
  secret: Secret | undefined;
  /** Differs after every change, so it also serves as the version. */
  sealed: string;
  home?: Home;
}

interface Row extends Required<Slot> {
  terms: string;
  sealed: string;
  stream: string | null;
  agent: string | null;
}

/** How long a node goes on with what it has read, and so how long a change takes to reach the others. */
const TRUST = 1000;

function placeOf({ account, kind, holder = '', name }: Slot, terms: string): string {
  return JSON.stringify([account, kind, holder, name, terms]);
}

/** The secrets of all accounts: encrypted, and outside the log. */
export class Credentials {
  private readonly sealer: Sealer;
  private readonly kept = new Recent<Credential[]>(TRUST);

  constructor(
    private readonly store: Store,
    secret: string,
  ) {
    this.sealer = new Sealer(secret, 'credentials');
  }

  async put(slot: Slot, secret: string | Secret, terms: Terms, home?: Home): Promise<void> {
    const { account, kind, holder = '', name } = slot;
    const [json, sealed] = this.seal(slot, terms, typeof secret === 'string' ? { value: secret } : secret);
    await this.store.sql`
      INSERT INTO credentials
      VALUES (${account}, ${kind}, ${holder}, ${name}, ${json}, ${sealed}, ${home?.stream ?? null}, ${home?.agent ?? null}, NULL)
      ON CONFLICT (account, kind, holder, name) DO UPDATE SET terms = excluded.terms, sealed = excluded.sealed,
        stream = excluded.stream, agent = excluded.agent, locked_until = NULL`;
    this.changed(slot);
  }

  /** Whether there was one. */
  async remove(slot: Slot): Promise<boolean> {
    const { account, kind, holder = '', name } = slot;
    const rows = await this.store.sql`
      DELETE FROM credentials WHERE account = ${account} AND kind = ${kind} AND holder = ${holder} AND name = ${name}
      RETURNING name`;
    this.changed(slot);
    return rows.length > 0;
  }

  /** As it is stored now. */
  async read({ account, kind, holder = '', name }: Slot): Promise<Credential | undefined> {
    const [row] = await this.store.sql<Row>`
      SELECT * FROM credentials WHERE account = ${account} AND kind = ${kind} AND holder = ${holder} AND name = ${name}`;
    return row && this.open(row);
  }

  /** All of a kind, as they were up to a second ago. Every model call asks for them. */
  list(account: string, kind: Slot['kind']): Promise<Credential[]> {
    return this.kept.get(`${kind} ${account}`, async () => {
      const rows = await this.store.sql<Row>`
        SELECT * FROM credentials WHERE account = ${account} AND kind = ${kind} ORDER BY name, holder`;
      return rows.map((row) => this.open(row));
    });
  }

  /** Takes the sole right to change this version of a credential, on any node, for `duration` milliseconds. */
  async lock({ account, kind, holder = '', name, sealed }: Credential, duration: number): Promise<boolean> {
    const now = Date.now();
    const rows = await this.store.sql`
      UPDATE credentials SET locked_until = ${now + duration}
      WHERE account = ${account} AND kind = ${kind} AND holder = ${holder} AND name = ${name} AND sealed = ${sealed}
        AND (locked_until IS NULL OR locked_until < ${now})
      RETURNING name`;
    return rows.length > 0;
  }

  /** Makes the next version, and ends the lock. It does nothing, and says so, if `old` is no longer what is stored. */
  async replace(old: Credential, secret: Secret, terms = old.terms): Promise<boolean> {
    const { account, kind, holder = '', name } = old;
    const [json, sealed] = this.seal(old, terms, secret);
    const rows = await this.store.sql`
      UPDATE credentials SET terms = ${json}, sealed = ${sealed}, locked_until = NULL
      WHERE account = ${account} AND kind = ${kind} AND holder = ${holder} AND name = ${name} AND sealed = ${old.sealed}
      RETURNING name`;
    this.changed(old);
    return rows.length > 0;
  }

  /** Removes what the agents of a team hold, or one of them. */
  async removeHeld(account: string, stream: string, agent?: string): Promise<void> {
    await (agent === undefined
      ? this.store.sql`DELETE FROM credentials WHERE stream = ${stream}`
      : this.store.sql`DELETE FROM credentials WHERE stream = ${stream} AND agent = ${agent}`);
    this.changed({ account, kind: 'model' });
  }

  async rehome(account: string, holder: string, { stream, agent }: Home): Promise<void> {
    await this.store.sql`
      UPDATE credentials SET stream = ${stream}, agent = ${agent} WHERE account = ${account} AND holder = ${holder}`;
    this.changed({ account, kind: 'model' });
  }

  /** The same for a team that knows only where its agent went. */
  async forward(account: string, { stream, agent }: Home, to: string): Promise<void> {
    await this.store.sql`UPDATE credentials SET stream = ${to} WHERE stream = ${stream} AND agent = ${agent}`;
    this.changed({ account, kind: 'model' });
  }

  private changed({ account, kind }: Pick<Slot, 'account' | 'kind'>): void {
    this.kept.forget(`${kind} ${account}`);
  }

  private seal(slot: Slot, terms: Terms, secret: Secret): [terms: string, sealed: string] {
    const json = JSON.stringify(terms);
    return [json, this.sealer.sealText(JSON.stringify(secret), placeOf(slot, json))];
  }

  private open(row: Row): Credential {
    const { account, kind, holder, name, sealed, stream, agent } = row;
    let secret: Secret | undefined;
    try {
      secret = JSON.parse(this.sealer.openText(sealed, placeOf(row, row.terms))) as Secret;
    } catch {
      // It stays listed, so that its owner sees what to set again.
    }
    const home = stream === null || agent === null ? undefined : { stream, agent };
    const terms = JSON.parse(row.terms) as Terms;
    return { account, kind, holder: holder || undefined, name, terms, secret, sealed, home };
  }
}

export function secretOf({ name, secret }: Credential): Secret {
  if (secret) return secret;
  throw new Refusal('conflict', `The secret of ${name} was stored under another MUSTER_SECRET. Set it again.`);
}
