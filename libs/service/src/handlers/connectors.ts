import { OWN_HEADERS, type connectorOperations, type CredentialLine, type OfAuth, type SetCredential } from '#lib/api';
import { isWithin, prefixFrom, SHORTEST_SECRET } from '#lib/connectors';
import { listed } from '#lib/json';
import { endpointProblem, type Endpoint } from '#lib/models';
import { Refusal } from '#lib/rules';
import { DEFAULT_TEAM, fold, identityOf, requireMember } from '#lib/team';
import { secretOf, type Credential, type Home, type Slot, type Terms } from '../connectors/credentials.js';
import { loggedOut } from '../connectors/logins.js';
import { endpointFor, keyProblem } from '../connectors/model-keys.js';
import { DONE, teamStream, type AccountContext, type Handlers } from './context.js';
import { warningsFor } from './team-warnings.js';

/** Every node reads them all again each second while the account is busy, and looks for a tool's in every result. */
const MOST = { tool: 200, model: 1000 };

function credentialLine(credential: Pick<Credential, 'name' | 'terms'>, problem?: string): CredentialLine {
  const { urls = [], grants = [], ...rest } = credential.terms;
  return {
    name: credential.name,
    urls,
    servers: grants.map(({ team, server }) => `${team}/${server}`),
    ...rest,
    problem,
  };
}

function problemOf(credential: Credential): string | undefined {
  if (!credential.secret) return 'It was stored under another MUSTER_SECRET. Set it again.';
  return credential.secret.ended && loggedOut(credential);
}

/** No refusal quotes the input, in which a secret may stand in the wrong place. */
function termsFrom({ secret, urls, header, scheme, query }: SetCredential, old: Credential | undefined): Terms {
  const refuse = (why: string): Refusal => new Refusal('invalid', `The credential was not stored: ${why}.`);
  // Terms that do not open may have been changed in the database.
  const { client, grants, ...before } = old?.secret ? old.terms : {};
  const prefixes = urls?.map((url) => prefixFrom(url) ?? '');
  const keeps = client === undefined && (urls ?? header ?? scheme ?? query) === undefined;
  const terms: Terms = { ...(keeps ? before : { urls: prefixes, header, scheme, query }), grants };
  if (secret.length < SHORTEST_SECRET)
    throw refuse(`a secret needs ${SHORTEST_SECRET} characters, or it could not be kept out of results`);
  if (prefixes?.includes(''))
    throw refuse('urls takes hosts, or beginnings of http(s) URLs with no user, query or "*"');
  if (!terms.urls?.length && (header ?? scheme ?? query)) throw refuse('header, scheme and query need urls');
  if (query && (header ?? scheme)) throw refuse('it goes in either a header or the query');
  if (header && OWN_HEADERS.test(header)) throw refuse('that header is set by Muster');
  if (secret.includes('\0') || (terms.urls?.length && !/^[ -~]+$/.test(secret)))
    throw refuse('the secret has a line break, a control character or one outside ASCII');
  return terms;
}

async function requireRoom({ parts }: AccountContext, slot: Slot): Promise<void> {
  const others = (await parts.credentials.list(slot.account, slot.kind)).filter(
    ({ name, holder }) => name !== slot.name || holder !== slot.holder,
  );
  if (others.length >= MOST[slot.kind])
    throw new Refusal('over_limit', `An account has at most ${MOST[slot.kind]} of these. Remove one first.`);
}

/** Where the account's key for a provider is kept, or an agent's own. */
async function slotOf(
  context: AccountContext,
  { provider: name, team, agent }: OfAuth,
): Promise<{ slot: Slot; home?: Home }> {
  const { account } = context.principal;
  if (agent === undefined && team !== undefined)
    throw new Refusal('invalid', "A key is the account's or an agent's. With a team, name the agent too.");
  if (agent === undefined) return { slot: { account, kind: 'model', name } };
  const { identity: holder } = await context.toTeam('auth.get', { team: team ?? DEFAULT_TEAM, agent });
  const home = { stream: teamStream(account, team ?? DEFAULT_TEAM).id, agent: fold(agent) };
  return { slot: { account, kind: 'model', name, holder }, home };
}

async function requireEndpoint({ parts, principal }: AccountContext, provider: string): Promise<Endpoint> {
  const endpoint = endpointFor(await parts.models.setUp(principal.account), provider);
  if (endpoint) return endpoint;
  throw new Refusal('not_found', `No provider ${provider}. Add it first: muster provider add ${provider} --url URL`);
}

export const connectorHandlers: Handlers<typeof connectorOperations> = {
  async 'credential.set'(input, context) {
    const { credentials } = context.parts;
    const slot = { account: context.principal.account, kind: 'tool', name: input.name } as const;
    const secret = input.secret.trim();
    const terms = termsFrom({ ...input, secret }, await credentials.read(slot));
    await requireRoom(context, slot);
    await credentials.put(slot, secret, terms);
    return credentialLine({ name: input.name, terms });
  },

  async 'credential.list'(_, { parts, principal }) {
    const all = await parts.credentials.list(principal.account, 'tool');
    return { items: all.map((credential) => credentialLine(credential, problemOf(credential))) };
  },

  async 'credential.remove'({ name }, { parts, principal: { account } }) {
    if (await parts.credentials.remove({ account, kind: 'tool', name })) return DONE;
    throw new Refusal('not_found', `No credential ${name}. See: muster credential list.`);
  },

  async 'credential.grant'({ server: name, granted }, context) {
    const { credentials, servers } = context.parts.features.connectors;
    const { account } = context.host.stream;
    const settings = await context.read((state) => state.settings);
    const team = fold(settings.name);
    const all = servers.of(account, settings).filter((server) => Object.keys(server.credentials ?? {}).length > 0);
    const server = all.find((candidate) => candidate.name === name);
    if (!server) {
      const others = listed(all.map((other) => other.name));
      throw new Refusal('not_found', `No stdio server "${name}" of ${team} names a credential. These do: ${others}.`);
    }
    const names = [...new Set(Object.values(server.credentials ?? {}))];
    const found: Credential[] = [];
    for (const each of names) {
      const credential = await credentials.read({ account, kind: 'tool', name: each });
      if (!credential) throw new Refusal('not_found', `No credential ${each}. Store it: muster credential set ${each}`);
      if (credential.terms.client)
        throw new Refusal('invalid', `${each} is a login, whose token would expire in a process. Use a key.`);
      found.push(credential);
    }
    for (const credential of found) {
      const others = credential.terms.grants?.filter((grant) => grant.team !== team || grant.server !== name) ?? [];
      const grants = granted ? [...others, { team, server: name, digest: server.digest }] : others;
      if (!(await credentials.replace(credential, secretOf(credential), { ...credential.terms, grants })))
        throw new Refusal('unavailable', `${credential.name} was changed meanwhile. Try again.`);
    }
    const { command = '', args = [], hosts = [], byOperator } = server;
    return {
      credentials: names,
      command: byOperator ? [command] : [command, ...args],
      hosts: byOperator ? ['*'] : hosts,
      // This starts the server, so that its tools are known before the first turn.
      warnings: granted ? await warningsFor(context.parts, context.host) : [],
    };
  },

  async 'auth.add'(input, context) {
    const key = input.key.trim();
    const { slot, home } = await slotOf(context, input);
    const endpoint = await requireEndpoint(context, input.provider);
    const problem = key ? endpointProblem({ ...endpoint, key }) : 'needs a key';
    if (problem) throw new Refusal('invalid', `The provider ${input.provider} ${problem}.`);
    await requireRoom(context, slot);
    await context.parts.credentials.put(slot, key, { urls: [prefixFrom(endpoint.url) ?? ''] }, home);
    return DONE;
  },

  async 'auth.list'(_, { parts, principal: { account } }) {
    const [all, setUp, teams] = await Promise.all([
      parts.credentials.list(account, 'model'),
      parts.models.setUp(account),
      parts.store.sql<{ id: string; name: string | null }>`
        SELECT id, name FROM streams WHERE id IN (SELECT stream FROM credentials WHERE account = ${account})`,
    ]);
    const items = all.map((credential) => ({
      provider: credential.name,
      agent: credential.home?.agent,
      team: teams.find(({ id }) => id === credential.home?.stream)?.name ?? undefined,
      client: credential.terms.client,
      problem: keyProblem(credential, endpointFor(setUp, credential.name)),
    }));
    return { items };
  },

  async 'auth.get'({ agent }, context) {
    const { id: stream, account } = context.host.stream;
    const view = await context.read((state) => {
      const member = requireMember(state, agent);
      const account_keys = member.profile.account_keys !== false;
      return { agent: member.name, identity: identityOf(stream, state, member), account_keys };
    });
    const own = (await context.parts.credentials.list(account, 'model')).filter(
      ({ holder }) => holder === view.identity,
    );
    return { ...view, own: own.map(({ name }) => name) };
  },

  async 'auth.remove'(input, context) {
    if (await context.parts.credentials.remove((await slotOf(context, input)).slot)) return DONE;
    const whose = input.agent ?? 'The account';
    throw new Refusal('not_found', `${whose} has no key or login for ${input.provider}. See: muster auth list.`);
  },

  async 'login.start'({ provider, credential, client, team, agent, redirect_uri }, context) {
    const { logins } = context.parts;
    const { account } = context.principal;
    const name = provider ?? credential;
    if (name === undefined || (credential !== undefined && (provider ?? agent ?? team) !== undefined))
      throw new Refusal(
        'invalid',
        'A login is for either a provider or a credential, and only the first has an agent.',
      );
    const { slot, home } = provider
      ? await slotOf(context, { provider, team, agent })
      : { slot: { account, kind: 'tool', name } as const, home: undefined };
    const { urls } = logins.client(client ?? name);
    const url = provider && (await requireEndpoint(context, provider)).url;
    if (url && !isWithin(new URL(url), urls))
      throw new Refusal('invalid', `That client's tokens may go only to ${urls.join(', ')}, and ${name} is at ${url}.`);
    await requireRoom(context, slot);
    return logins.start(slot, home, client ?? name, redirect_uri);
  },

  'login.finish': async ({ login, redirected_to }, { parts, principal }) => ({
    status: await parts.logins.finish(principal.account, login, redirected_to),
  }),
};
