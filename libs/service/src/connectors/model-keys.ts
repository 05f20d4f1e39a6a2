import { isWithin } from '#lib/connectors';
import {
  endpointOf,
  isKind,
  KeyRefused,
  KINDS,
  ModelError,
  Provider,
  type Choices,
  type Conditions,
  type Endpoint,
  type Model,
  type ModelChoice,
  type ModelSource,
} from '#lib/models';
import type { AddressGuard } from '#lib/network';
import { known, Refusal } from '#lib/rules';
import { identityOf } from '#lib/team';
import { FIRST_ACCOUNT } from '../access/roles.js';
import type { Credential } from './credentials.js';
import { loggedOut, type Logins } from './logins.js';

type SetUp = Choices & { added: Set<string> };

/** Where a key for this provider would go: one that is set up, or else its maker's own. */
export function endpointFor({ providers }: Choices, name: string): Endpoint | undefined {
  return (
    providers.get(name)?.endpoint ??
    (isKind(name) && KINDS[name].url ? endpointOf(name, { kind: name }, '') : undefined)
  );
}

/** Why a key or login cannot be used for its provider as that is now set up, if there is a reason. */
export function keyProblem(credential: Credential, endpoint: Endpoint | undefined): string | undefined {
  const { name, secret, terms } = credential;
  if (!secret) return `The key of ${name} was stored under another MUSTER_SECRET. Run again: ${commandFor(credential)}`;
  if (secret.ended) return loggedOut(credential);
  if (endpoint && isWithin(new URL(endpoint.url), terms.urls)) return undefined;
  return `The key of ${name} was meant for ${terms.urls?.join(', ')}, where ${name} no longer is. Run again: ${commandFor(credential)}`;
}

function commandFor({ name, home }: Credential): string {
  return `muster auth add ${name}${home ? ' --agent TEAM/NAME' : ''}`;
}

/** The keys and logins of `muster auth`, which take the place of a provider's own key. */
export class ModelKeys {
  /** By slot. A provider holds a key's connections and its cap on calls, so it lasts as long as that key. */
  private readonly providers = new Map<string, { version: string; provider: Provider }>();

  constructor(
    private readonly logins: Logins,
    private readonly conditions: Conditions,
    private readonly guard: AddressGuard,
  ) {}

  async layOver(
    setUp: SetUp,
    account: string,
    scope: ModelChoice['scope'],
  ): Promise<Pick<Choices, 'providers' | 'broken'>> {
    const all = await this.logins.credentials.list(account, 'model');
    const isApart = scope?.member.profile.account_keys === false;
    if (all.length === 0 && !isApart) return setUp;

    const holder = scope && identityOf(scope.stream, scope.team, scope.member);
    const shared = all.filter((key) => key.holder === undefined);
    const own = all.filter((key) => holder && key.holder === holder);
    const [providers, broken] = [new Map(setUp.providers), new Map(setUp.broken)];
    const refuse = (name: string, why: string): void => void (providers.delete(name), broken.set(name, why));
    if (isApart) {
      const agent = scope.member.name;
      const address = `${scope.team.settings.name}/${agent}`;
      const keyed = [...providers.values()].map(({ endpoint }) => endpoint).filter(({ key }) => key);
      for (const { name } of [...keyed, ...shared])
        refuse(
          name,
          `${agent} has account_keys: false and no key of its own. Run: muster auth add ${name} --agent ${address}`,
        );
    }
    for (const key of isApart ? own : [...shared, ...own]) {
      const endpoint = endpointFor(setUp, key.name);
      const problem = keyProblem(key, endpoint);
      if (problem) refuse(key.name, problem);
      if (problem || !endpoint) continue;
      const isGuarded = account !== FIRST_ACCOUNT && setUp.added.has(key.name);
      providers.set(key.name, this.source(key, endpoint, isGuarded ? this.guard : undefined));
      broken.delete(key.name);
    }
    return { providers, broken };
  }

  private source(credential: Credential, base: Endpoint, guard: AddressGuard | undefined): ModelSource {
    const { account, holder, name, terms, secret } = credential;
    const bearer = terms.client !== undefined;
    const withKey = (key: string): Provider => {
      const endpoint = { ...base, key, bearer, keySource: `what was given to: ${commandFor(credential)}` };
      const [slot, version] = [JSON.stringify([account, holder, name]), JSON.stringify(endpoint)];
      const kept = this.providers.get(slot);
      if (kept?.version === version) return kept.provider;
      const provider = new Provider(endpoint, { ...this.conditions, guard });
      this.providers.set(slot, { version, provider });
      return provider;
    };
    const stored = withKey(secret?.value ?? '');
    if (!bearer) return stored;

    const fresh = async (refused?: string): Promise<Provider> =>
      withKey(await this.logins.token(credential, refused).catch(asModelError));
    const model = (id: string): Model => {
      const loggedIn = async <T>(use: (model: Model) => Promise<T>): Promise<T> => {
        const first = await fresh();
        return use(first.model(id)).catch(async (error: unknown) => {
          if (!(error instanceof KeyRefused)) throw error;
          return use((await fresh(first.endpoint.key)).model(id));
        });
      };
      const plain = stored.model(id);
      return {
        ...plain,
        answer: (request) => loggedIn((model) => model.answer(request)),
        search: plain.search && ((...query) => loggedIn(({ search }) => known(search, 'search')(...query))),
      };
    };
    return { endpoint: stored.endpoint, model, defaultModel: async () => (await fresh()).defaultModel() };
  }
}

function asModelError(error: unknown): never {
  if (!(error instanceof Refusal)) throw error;
  throw new ModelError(error.code === 'unavailable' ? 'retryable' : 'fatal', error.message);
}
