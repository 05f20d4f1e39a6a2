import type { JsonObject } from '#lib/json';
import { isKind, neededVariable, PROVIDER_KINDS } from './endpoints.js';
import { ModelError, type Model } from './model.js';
import type { Provider } from './provider.js';
import { SCRIPTED, scriptedModel } from './scripted.js';

export const ALIASES = ['default', 'strong', 'standard'] as const;
export type Alias = (typeof ALIASES)[number];

/** A provider, or what stands in front of one to keep its token fresh. */
export type ModelSource = Pick<Provider, 'endpoint' | 'model' | 'defaultModel'>;

/** All that one account can choose from. */
export interface Choices {
  aliases: Partial<Record<Alias, string>>;
  /** `MUSTER_MODEL`. */
  usual: string | undefined;
  /** In the order in which one becomes the default. */
  providers: Map<string, ModelSource>;
  /** Providers that were added but cannot be used, and why. */
  broken: Map<string, string>;
  inCode: Map<string, (model: string) => Model>;
  /** Whether the environment's variables are this account's to set. */
  isOperator: boolean;
}

export function isAlias(name: string): name is Alias {
  return (ALIASES as readonly string[]).includes(name);
}

/** Only the first slash divides: OpenRouter's and Hugging Face's names have one of their own. */
export function splitModel(id: string): [provider: string, model: string] {
  const [provider = '', ...rest] = id.split('/');
  return [provider, rest.join('/')];
}

/** The model that a name stands for without regard to the account, if it is such a name. */
export function fixedModel(inCode: Choices['inCode'], id: string, script: JsonObject[] = []): Model | undefined {
  if (id === SCRIPTED) return scriptedModel(script);
  const [provider, model] = splitModel(id);
  return inCode.get(provider)?.(model);
}

/** What a name or an alias stands for: `provider/name` or `scripted`. Undefined if nothing is set up. */
export async function modelIdFor(choices: Choices, name = 'default'): Promise<string | undefined> {
  if (!isAlias(name)) return name;
  const set = choices.aliases[name] ?? choices.aliases.default ?? choices.usual;
  if (set) return set;
  const [first] = choices.providers.values();
  const [why] = choices.broken.values();
  if (!first && why) throw new ModelError('fatal', why);
  return first && `${first.endpoint.name}/${await first.defaultModel()}`;
}

export async function choose(choices: Choices, name?: string, script?: JsonObject[]): Promise<Model> {
  const id = (await modelIdFor(choices, name)) ?? (script?.length ? SCRIPTED : undefined);
  if (id === undefined) throw new ModelError('fatal', nothingSet(choices));
  const [provider, model] = splitModel(id);
  const found = fixedModel(choices.inCode, id, script) ?? choices.providers.get(provider)?.model(model);
  if (!found) throw new ModelError('fatal', `${id} cannot be used. ${whyMissing(choices, provider)}`);
  return found;
}

function nothingSet({ isOperator }: Choices): string {
  const variables = `Set one of ${PROVIDER_KINDS.map(neededVariable).join(', ')} before Muster starts, or add`;
  return `No model is set up. ${isOperator ? variables : 'Add'} a provider with: muster provider add. Only a team whose file has a script runs without one.`;
}

function whyMissing({ providers, inCode, broken, isOperator }: Choices, provider: string): string {
  const add = `muster provider add ${provider}`;
  const why = broken.get(provider);
  if (why) return why;
  if (!isKind(provider)) {
    const names = [...providers.keys(), ...inCode.keys()].join(', ') || 'none';
    return `There is no provider "${provider}" (this account has: ${names}). Add it with: ${add}.`;
  }
  const variable = neededVariable(provider);
  return isOperator
    ? `Start the server with ${variable} set, or run: ${add}.`
    : `This account has no provider ${provider}, and the server's ${variable} is not shared with it. Run: ${add}.`;
}
