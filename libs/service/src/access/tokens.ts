import { randomBytes } from 'node:crypto';
import type { Role } from '#lib/api';
import { digest, type Store } from '#lib/log';
import { Refusal, type Instant } from '#lib/rules';
import { Recent } from '../recent.js';
import { FIRST_ACCOUNT, type Principal } from './roles.js';

export interface TokenRow {
  id: string;
  account: string;
  name: string;
  role: Role;
  team: string | null;
  agent: string | null;
  created_at: Instant;
}

/** The token that the server is started with. */
const OWNER_TOKEN = 'owner';

/** How long a node trusts what it has read of a token, and so how long a revocation takes to reach every node. */
const TRUST = 1000;

export function newId(): string {
  return randomBytes(8).toString('hex');
}

export function newToken(): string {
  return `mst_${randomBytes(32).toString('base64url')}`;
}

function unknownToken(): Refusal {
  return new Refusal('unauthenticated', 'This token is not known, or was revoked.');
}

/** Only hashes are stored. A token is random, so a fast hash is as good as a slow one. */
export class Tokens {
  private readonly trusted = new Recent<Principal>(TRUST);
  private ownerHash: string | undefined;

  constructor(private readonly store: Store) {}

  async authenticate(token: string | undefined): Promise<Principal> {
    if (!token) throw new Refusal('unauthenticated', 'Send a token, as "Authorization: Bearer TOKEN".');
    return this.trusted.get(token, () => this.find(token));
  }

  /** For a request that has waited, before it takes work that it could no longer be given. */
  async confirm({ id }: Principal): Promise<void> {
    if (id === undefined) return;
    const rows = await this.store.sql`SELECT id FROM tokens WHERE id = ${id} AND revoked_at IS NULL`;
    if (rows.length === 0) throw unknownToken();
  }

  /**
   * Makes `token` the first account's owner token on this node. Its row has no hash, so a node that is started with
   * the wrong token cannot lock the operator out of the others.
   */
  async setOwner(token: string, now: Instant): Promise<void> {
    this.ownerHash = digest(token);
    await this.store
      .sql`INSERT INTO accounts VALUES (${FIRST_ACCOUNT}, ${FIRST_ACCOUNT}, ${now}) ON CONFLICT DO NOTHING`;
    await this.store.sql`
      INSERT INTO tokens (id, account, name, role, hash, created_at)
      VALUES (${OWNER_TOKEN}, ${FIRST_ACCOUNT}, 'owner', 'owner', '', ${now}) ON CONFLICT DO NOTHING`;
  }

  async create(principal: Principal, now: Instant): Promise<TokenRow & { token: string }> {
    const { account, name, role, team = null, agent = null } = principal;
    const [id, token] = [newId(), newToken()];
    await this.store.sql`
      INSERT INTO tokens (id, account, name, role, team, agent, hash, created_at)
      VALUES (${id}, ${account}, ${name}, ${role}, ${team}, ${agent}, ${digest(token)}, ${now})`;
    return { id, account, name, role, team, agent, created_at: now, token };
  }

  list(account: string, after: string, limit: number): Promise<TokenRow[]> {
    return this.store.sql`
      SELECT id, account, name, role, team, agent, created_at FROM tokens
      WHERE account = ${account} AND revoked_at IS NULL AND id > ${after} ORDER BY id LIMIT ${limit}`;
  }

  async revoke(account: string, id: string, now: Instant): Promise<void> {
    if (account === FIRST_ACCOUNT && id === OWNER_TOKEN) {
      throw new Refusal('invalid', 'That is the token that the server starts with. Set MUSTER_TOKEN to replace it.');
    }
    const revoked = await this.store.sql`
      UPDATE tokens SET revoked_at = ${now} WHERE account = ${account} AND id = ${id} AND revoked_at IS NULL RETURNING id`;
    if (revoked.length === 0)
      throw new Refusal('not_found', `No token ${JSON.stringify(id)}. List them with: muster token list.`);
    this.trusted.forgetAll();
  }

  private async find(token: string): Promise<Principal> {
    const hash = digest(token);
    if (hash === this.ownerHash) return { account: FIRST_ACCOUNT, name: 'owner', role: 'owner' };
    const [row] = await this.store.sql<Omit<TokenRow, 'created_at'>>`
      SELECT id, account, name, role, team, agent FROM tokens WHERE hash = ${hash} AND revoked_at IS NULL`;
    if (!row) throw unknownToken();
    return { ...row, team: row.team ?? undefined, agent: row.agent ?? undefined };
  }
}
