import type { AliasLine, ProviderLine, providerOperations } from '#lib/api';
import {
  ALIASES,
  checkModel,
  choose,
  endpointProblem,
  isAlias,
  isKind,
  KINDS,
  ModelError,
  modelIdFor,
  SCRIPTED,
  splitModel,
  type Alias,
  type Choices,
  type Endpoint,
} from '#lib/models';
import { Refusal } from '#lib/rules';
import { isOperator } from '../access/roles.js';
import { DONE, type Handlers } from './context.js';

/** Every node reads them all again each second while the account is busy. */
const MOST_PROVIDERS = 100;

function providerLine(endpoint: Endpoint, source: ProviderLine['source']): ProviderLine {
  const { name, kind, url, key, context_window, max_output, concurrency } = endpoint;
  return { name, source, kind, url, has_key: key !== '', context_window, max_output, concurrency };
}

function problemIn(error: unknown): string {
  if (error instanceof ModelError) return error.message;
  throw error;
}

async function aliasLine(choices: Choices, alias: Alias): Promise<AliasLine> {
  const line: AliasLine = { alias, model: null, set: choices.aliases[alias] !== undefined };
  try {
    line.model = (await modelIdFor(choices, alias)) ?? null;
    await choose(choices, alias);
    return line;
  } catch (error) {
    return { ...line, problem: problemIn(error) };
  }
}

export const providerHandlers: Handlers<typeof providerOperations> = {
  async 'provider.add'({ name, kind = isKind(name) ? name : 'compatible', ...rest }, { parts: { models }, principal }) {
    const { account } = principal;
    const refuse = (why: string): Refusal => new Refusal('invalid', `The provider ${name} ${why}.`);
    if (name === SCRIPTED || isAlias(name) || models.inCode.has(name)) throw refuse('is built in. Choose another name');
    const settings = { ...rest, kind, url: rest.url?.trim(), key: rest.key?.trim() || undefined };
    const endpoint = models.endpoint(account, name, settings);
    const problem = endpointProblem(endpoint);
    if (problem) throw refuse(problem);
    if (!endpoint.key && !settings.url && KINDS[kind].url) throw refuse('needs a key');
    const refused = isOperator(principal) ? undefined : models.guard.refusalOf(new URL(endpoint.url).hostname);
    if (refused) throw new Refusal('invalid', refused.message);
    const { added } = await models.choices(account);
    if (!added.has(name) && added.size >= MOST_PROVIDERS)
      throw new Refusal('over_limit', `An account has at most ${MOST_PROVIDERS} providers. Remove one first.`);
    await models.addProvider(account, name, settings);
    return providerLine(endpoint, 'account');
  },

  async 'provider.list'(_, { parts, principal }) {
    const { providers, added, broken, inCode } = await parts.models.choices(principal.account);
    const usable = [...providers].map(([name, { endpoint }]) =>
      providerLine(endpoint, added.has(name) ? 'account' : 'environment'),
    );
    return {
      items: [
        ...usable,
        ...[...broken].map(([name, problem]) => ({ name, source: 'account' as const, problem })),
        ...[...inCode.keys()].map((name) => ({ name, source: 'code' as const })),
      ],
    };
  },

  async 'provider.remove'({ name }, { parts, principal }) {
    if (await parts.models.removeProvider(principal.account, name)) return DONE;
    throw new Refusal('not_found', `No provider ${name} was added to this account. See: muster provider list.`);
  },

  async 'model.set'({ alias, model }, { parts: { models }, principal: { account } }) {
    if (model !== undefined && isAlias(model))
      throw new Refusal('invalid', 'An alias stands for provider/name or scripted, not for another alias.');
    await models.setAlias(account, alias, model);
    return aliasLine(await models.choices(account), alias);
  },

  async 'model.list'(_, { parts, principal }) {
    const choices = await parts.models.choices(principal.account);
    return { items: await Promise.all(ALIASES.map((alias) => aliasLine(choices, alias))) };
  },

  async 'model.check'({ model: name = 'default', window }, { parts, principal: { account }, signal }) {
    const choices = await parts.models.choices(account);
    const model = await choose(choices, name).catch(problemIn);
    if (typeof model === 'string') return { model: name, checks: [{ name: 'setup', ok: false, detail: model }] };
    window ??= choices.providers.get(splitModel(model.id)[0])?.endpoint.kind === 'compatible';
    return { model: model.id, checks: await checkModel(model, { stream: account, window, signal }) };
  },
};
