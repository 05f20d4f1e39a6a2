import { Field, flag, integer, matching, oneOf, Optional, orNull, text } from '../fields.js';
import { operation } from '../operation.js';
import { Done, Nothing } from '../shapes.js';
import { modelName } from '../team-file.js';

const KINDS = ['anthropic', 'openai', 'google', 'compatible'] as const;
const ALIASES = ['default', 'strong', 'standard'] as const;
const tokens = integer({ min: 1, max: 100_000_000 });

export class OfProvider {
  @Field(matching(/^[\w-]{1,64}$/, 'must have 1 to 64 letters, digits, "_" or "-"'), 'What precedes the / in a model.')
  name!: string;
}

export class AddProvider extends OfProvider {
  @Optional(oneOf(KINDS), 'The API that it speaks. Default: its name if that is a kind, else compatible.')
  kind?: (typeof KINDS)[number];
  @Optional(text({ min: 1, max: 2000 }), "The base URL. Default: the maker's own.") url?: string;
  @Optional(text({ min: 1, max: 8000 }), 'Stored encrypted, and never shown again.') key?: string;
  @Optional(tokens, 'The tokens that a request and its answer may have together.') context_window?: number;
  @Optional(tokens, 'The tokens that one answer may have.') max_output?: number;
  @Optional(integer({ min: 1, max: 100_000 }), 'Calls at once, on each node. Default 64.') concurrency?: number;
}

export class ProviderLine {
  @Field(text()) name!: string;
  @Field(oneOf(['account', 'environment', 'code']), 'Where it was set up.') source!: 'account' | 'environment' | 'code';
  @Optional(oneOf(KINDS)) kind?: (typeof KINDS)[number];
  @Optional(text()) url?: string;
  @Optional(flag) has_key?: boolean;
  @Optional(tokens) context_window?: number;
  @Optional(tokens) max_output?: number;
  @Optional(integer()) concurrency?: number;
  @Optional(text(), 'Why it cannot be used.') problem?: string;
}

export class ProviderList {
  @Field([ProviderLine]) items!: ProviderLine[];
}

export class SetModel {
  @Field(oneOf(ALIASES)) alias!: (typeof ALIASES)[number];
  @Optional(modelName, 'provider/name, or scripted. Left out: the alias is unset.') model?: string;
}

export class AliasLine {
  @Field(oneOf(ALIASES)) alias!: (typeof ALIASES)[number];
  @Field(orNull(text()), 'What it stands for now. Null if no model is set up.') model!: string | null;
  @Field(flag, 'Whether the account has set it, rather than left it to the default.') set!: boolean;
  @Optional(text(), 'Why it cannot be used.') problem?: string;
}

export class AliasList {
  @Field([AliasLine]) items!: AliasLine[];
}

export class CheckModel {
  @Optional(modelName, "Default: the account's model.") model?: string;
  @Optional(flag, 'Also send a prompt that nearly fills the context window. Default: for compatible endpoints only.')
  window?: boolean;
}

export class CheckLine {
  @Field(oneOf(['setup', 'answer', 'tools', 'context_window'])) name!: string;
  @Field(flag) ok!: boolean;
  @Field(text()) detail!: string;
}

export class ModelReport {
  @Field(text(), 'The model that was tried, or the name that stands for none.') model!: string;
  @Field([CheckLine]) checks!: CheckLine[];
}

export const providerOperations = {
  'provider.add': operation({
    summary: 'Add a provider to the account, or replace all settings of the one with this name.',
    http: 'PUT /v1/providers/{name}',
    role: 'owner',
    scope: 'account',
    input: AddProvider,
    output: ProviderLine,
  }),
  'provider.list': operation({
    summary: 'List the providers that the account can use, without their keys.',
    http: 'GET /v1/providers',
    role: 'viewer',
    scope: 'account',
    input: Nothing,
    output: ProviderList,
  }),
  'provider.remove': operation({
    summary: 'Remove a provider that was added, and its key.',
    http: 'DELETE /v1/providers/{name}',
    role: 'owner',
    scope: 'account',
    input: OfProvider,
    output: Done,
  }),
  'model.set': operation({
    summary: "Choose the account's default, strong or standard model.",
    http: 'PUT /v1/models/{alias}',
    role: 'owner',
    scope: 'account',
    input: SetModel,
    output: AliasLine,
  }),
  'model.list': operation({
    summary: 'Show what default, strong and standard stand for.',
    http: 'GET /v1/models',
    role: 'viewer',
    scope: 'account',
    input: Nothing,
    output: AliasList,
  }),
  'model.check': operation({
    summary: 'Try a model with real calls: an answer, a tool call, and the context window.',
    http: 'POST /v1/models/check',
    role: 'owner',
    scope: 'account',
    input: CheckModel,
    output: ModelReport,
  }),
};
