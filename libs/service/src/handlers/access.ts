import type { accessOperations, AccountLine, TokenLine } from '#lib/api';
import { iso, Refusal, type Instant } from '#lib/rules';
import { nameProblem } from '#lib/team';
import { isOperator } from '../access/roles.js';
import { newId, type TokenRow } from '../access/tokens.js';
import { DONE, type AccountContext, type Handlers } from './context.js';
import { opaque, page, positionAfter } from './paging.js';

interface AccountRow {
  id: string;
  name: string;
  created_at: Instant;
}

function tokenLine({ id, name, role, team, agent, created_at }: TokenRow): TokenLine {
  return { id, name, role, team: team ?? undefined, agent: agent ?? undefined, created_at: iso(created_at) };
}

function accountLine({ id, name, created_at }: AccountRow): AccountLine {
  return { id, name, created_at: iso(created_at) };
}

export async function otherAccount({ parts, principal }: AccountContext, name: string): Promise<string> {
  if (!isOperator(principal)) throw new Refusal('forbidden', 'Only the operator acts for another account.');
  const [account] = await parts.store.sql<AccountRow>`SELECT id FROM accounts WHERE name = ${name}`;
  if (!account)
    throw new Refusal('not_found', `No account ${JSON.stringify(name)}. List them with: muster account list.`);
  return account.id;
}

export const accessHandlers: Handlers<typeof accessOperations> = {
  async 'token.create'({ name, role, team, agent, account: other }, context) {
    const names = [team, agent].filter((given) => given !== undefined);
    if (names.length !== (role === 'agent' ? 2 : 0) || names.some(nameProblem)) {
      throw new Refusal(
        'invalid',
        'A token with the role "agent" needs the names of a team and an agent, and no other takes them.',
      );
    }
    const account = other === undefined ? context.principal.account : await otherAccount(context, other);
    const created = await context.parts.tokens.create({ account, name, role, team, agent }, context.parts.clock.now());
    return { ...tokenLine(created), token: created.token };
  },

  'token.list'(request, { parts, principal }) {
    const [after] = positionAfter(request.after, ['']);
    return page(
      request,
      (limit) => parts.tokens.list(principal.account, after, limit),
      ({ id }) => opaque([id]),
      tokenLine,
    );
  },

  'token.self'(_, { principal }) {
    const { name, role, account } = principal;
    return Promise.resolve({ name, role, account, operator: isOperator(principal) });
  },

  'token.revoke': ({ id }, { parts, principal }) =>
    parts.tokens.revoke(principal.account, id, parts.clock.now()).then(() => DONE),

  async 'account.create'({ name }, { parts }) {
    const [row] = await parts.store.sql<AccountRow>`
      INSERT INTO accounts VALUES (${newId()}, ${name}, ${parts.clock.now()}) ON CONFLICT DO NOTHING RETURNING id, name, created_at`;
    if (!row) throw new Refusal('conflict', `There is already an account named ${JSON.stringify(name)}.`);
    const { token } = await parts.tokens.create({ account: row.id, name: 'owner', role: 'owner' }, row.created_at);
    return { ...accountLine(row), token };
  },

  'account.list'(request, { parts }) {
    const [after] = positionAfter(request.after, ['']);
    const fetch = (limit: number): Promise<AccountRow[]> => parts.store.sql`
      SELECT id, name, created_at FROM accounts WHERE name > ${after} ORDER BY name LIMIT ${limit}`;
    return page(request, fetch, ({ name }) => opaque([name]), accountLine);
  },
};
