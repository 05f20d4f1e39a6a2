import type { Store } from '#lib/log';
import {
  choose,
  endpointOf,
  fixedModel,
  isKind,
  KINDS,
  Provider,
  PROVIDER_KINDS,
  SCRIPTED,
  settingsFrom,
  splitModel,
  type Alias,
  type Choices,
  type Conditions,
  type Endpoint,
  type ModelChoice,
  type ProviderSettings,
  type ResolveModel,
} from '#lib/models';
import { AddressGuard, ALLOWED_ADDRESSES } from '#lib/network';
import { countFrom, listFrom, SettingError } from '#lib/settings';
import { FIRST_ACCOUNT } from './access/roles.js';
import { Sealer } from './access/sealing.js';
import { Credentials } from './connectors/credentials.js';
import { Logins } from './connectors/logins.js';
import { ModelKeys } from './connectors/model-keys.js';
import { scriptFor } from './father/script.js';
import type { Options } from './options.js';
import { Recent } from './recent.js';

interface ProviderRow {
  name: string;
  settings: string;
  sealed_key: string | null;
}

export interface AccountChoices extends Choices {
  /** The names of the providers that the account added itself. */
  added: Set<string>;
}

/** How long a node trusts what it has read of an account, and so how long a change takes to reach the others. */
const TRUST = 1000;
/** A model that thinks, or a local one that reads a long prompt, can be silent for minutes. */
const STALL_SECONDS = 300;

/** Each account's providers and aliases: the operator's from the environment, and what is stored. */
export class AccountModels {
  readonly guard: AddressGuard;
  readonly inCode: Choices['inCode'];
  private readonly conditions: Conditions;
  private readonly environment = new Map<string, { settings: ProviderSettings; provider: Provider }>();
  private readonly shared: string[];
  private readonly usual: string | undefined;
  private readonly sealer: Sealer;
  private readonly keys: ModelKeys;
  private readonly trusted = new Recent<AccountChoices>(TRUST);
  /** A provider outlives a fresh reading of its row, or its cap on calls would start again every second. */
  private readonly opened = new Map<string, Map<string, Provider>>();

  constructor(
    { env, providers = {}, secret }: Options,
    private readonly store: Store,
    logins: Logins,
  ) {
    this.sealer = new Sealer(secret, 'provider keys');
    this.inCode = new Map(Object.entries(providers));
    this.guard = new AddressGuard(listFrom(env, ALLOWED_ADDRESSES));
    const stall = (countFrom(env, 'MUSTER_MODEL_STALL_SECONDS') ?? STALL_SECONDS) * 1000;
    this.conditions = { stall };
    this.keys = new ModelKeys(logins, this.conditions, this.guard);
    for (const settings of settingsFrom(env)) {
      const endpoint = endpointOf(settings.kind, settings, KINDS[settings.kind].keyVariable);
      this.environment.set(settings.kind, { settings, provider: new Provider(endpoint, this.conditions) });
    }
    this.shared = listFrom(env, 'MUSTER_SHARED_PROVIDERS');
    if (!this.shared.every(isKind))
      throw new SettingError(`MUSTER_SHARED_PROVIDERS takes any of: ${PROVIDER_KINDS.join(', ')}.`);
    this.usual = env.MUSTER_MODEL?.trim() || undefined;
    if (this.usual && this.usual !== SCRIPTED && !splitModel(this.usual).every(Boolean))
      throw new SettingError(`MUSTER_MODEL must be provider/name, such as compatible/${this.usual}, or scripted.`);
  }

  /** What the account, or one of its agents, can choose from. */
  async choices(account: string, scope?: ModelChoice['scope']): Promise<AccountChoices> {
    const choices = await this.setUp(account);
    return { ...choices, ...(await this.keys.layOver(choices, account, scope)) };
  }

  /** The providers as they were set up, without the keys and logins of `muster auth`. */
  setUp(account: string): Promise<AccountChoices> {
    return this.trusted.get(account, () => this.read(account));
  }

  /** The endpoint that an account gets from these settings. */
  endpoint(account: string, name: string, settings: ProviderSettings): Endpoint {
    // The operator may adjust a provider of the environment, but its key never goes to another URL.
    const adjusts = account === FIRST_ACCOUNT && name === settings.kind && settings.url === undefined;
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    const base = adjusts ? this.environment.get(name)?.settings : undefined;
    const keySource =
      base && !settings.key ? KINDS[base.kind].keyVariable : `the key given to: muster provider add ${name}`;
    return endpointOf(name, { ...base, ...Object.fromEntries(given), kind: settings.kind }, keySource);
  }

  async addProvider(account: string, name: string, { key, ...settings }: ProviderSettings): Promise<void> {
    const json = JSON.stringify(settings);
    const sealed = key ? this.sealer.sealText(key, placeOf(account, name, json)) : null;
    await this.store.sql`
      INSERT INTO providers VALUES (${account}, ${name}, ${json}, ${sealed})
      ON CONFLICT (account, name) DO UPDATE SET settings = excluded.settings, sealed_key = excluded.sealed_key`;
    this.trusted.forget(account);
  }

  /** Whether there was one. */
  async removeProvider(account: string, name: string): Promise<boolean> {
    const rows = await this.store
      .sql`DELETE FROM providers WHERE account = ${account} AND name = ${name} RETURNING name`;
    this.trusted.forget(account);
    return rows.length > 0;
  }

  async setAlias(account: string, alias: Alias, model: string | undefined): Promise<void> {
    await (model === undefined
      ? this.store.sql`DELETE FROM model_aliases WHERE account = ${account} AND alias = ${alias}`
      : this.store.sql`
          INSERT INTO model_aliases VALUES (${account}, ${alias}, ${model})
          ON CONFLICT (account, alias) DO UPDATE SET model = excluded.model`);
    this.trusted.forget(account);
  }

  private async read(account: string): Promise<AccountChoices> {
    const [rows, aliases] = await Promise.all([
      this.store
        .sql<ProviderRow>`SELECT name, settings, sealed_key FROM providers WHERE account = ${account} ORDER BY name`,
      this.store.sql<{
        alias: Alias;
        model: string;
      }>`SELECT alias, model FROM model_aliases WHERE account = ${account}`,
    ]);
    const isOperator = account === FIRST_ACCOUNT;
    const providers = new Map<string, Provider>();
    for (const [name, { provider }] of this.environment)
      if (isOperator || this.shared.includes(name)) providers.set(name, provider);

    const broken = new Map<string, string>();
    const opened = new Map<string, Provider>();
    for (const row of rows) {
      const { name } = row;
      const version = JSON.stringify(row);
      const provider = this.opened.get(account)?.get(version) ?? this.open(account, row);
      if (provider) {
        opened.set(version, provider);
        providers.set(name, provider);
      } else {
        providers.delete(name);
        broken.set(
          name,
          `The key of ${name} was stored under another MUSTER_SECRET. Run again: muster provider add ${name}.`,
        );
      }
    }
    this.opened.set(account, opened);

    // MUSTER_MODEL is no default for an account that lacks its provider.
    const [usualProvider] = splitModel(this.usual ?? '');
    const applies =
      isOperator || this.usual === SCRIPTED || providers.has(usualProvider) || this.inCode.has(usualProvider);
    return {
      aliases: Object.fromEntries(aliases.map(({ alias, model }) => [alias, model])),
      usual: applies ? this.usual : undefined,
      providers,
      broken,
      added: new Set(rows.map(({ name }) => name)),
      inCode: this.inCode,
      isOperator,
    };
  }

  private open(account: string, { name, settings, sealed_key }: ProviderRow): Provider | undefined {
    let key: string | undefined;
    try {
      if (sealed_key) key = this.sealer.openText(sealed_key, placeOf(account, name, settings));
    } catch {
      return undefined;
    }
    const endpoint = this.endpoint(account, name, { ...(JSON.parse(settings) as ProviderSettings), key });
    return new Provider(endpoint, { ...this.conditions, guard: account === FIRST_ACCOUNT ? undefined : this.guard });
  }
}

/** A key opens only beside the settings that it came with, so a changed row cannot send it elsewhere. */
function placeOf(account: string, name: string, settings: string): string {
  return JSON.stringify([account, name, settings]);
}

interface ModelParts {
  models: AccountModels;
  credentials: Credentials;
  logins: Logins;
  resolveModel: ResolveModel;
}

export function modelsFor(options: Options, store: Store): ModelParts {
  const credentials = new Credentials(store, options.secret);
  const logins = new Logins(credentials, options);
  const models = new AccountModels(options, store, logins);
  return {
    models,
    credentials,
    logins,
    async resolveModel({ account, name, script: own, scope }) {
      const script = scriptFor(own, scope);
      const fixed = name === undefined ? undefined : fixedModel(models.inCode, name, script);
      return fixed ?? choose(await models.choices(account, scope), name, script);
    },
  };
}
