import { countFrom, SettingError, type Environment } from '#lib/settings';

export const PROVIDER_KINDS = ['anthropic', 'openai', 'google', 'compatible'] as const;
export type ProviderKind = (typeof PROVIDER_KINDS)[number];

/** What someone has said about a provider. Whatever is left out has a default. */
export interface ProviderSettings {
  kind: ProviderKind;
  url?: string;
  key?: string;
  context_window?: number;
  max_output?: number;
  concurrency?: number;
}

/** A provider's settings with nothing left open. */
export interface Endpoint extends Required<ProviderSettings> {
  name: string;
  /** Where its key was set, for the error that says to correct it. */
  keySource: string;
  /** The key is the access token of a login. */
  bearer?: boolean;
}

interface Kind {
  keyVariable: string;
  urlVariable: string;
  url?: string;
  /** The makers' own SDKs take a base URL without this, so it is added where it is missing. */
  version?: string;
  defaultModel?: string;
  contextWindow: number;
  maxOutput: number;
}

/** The sizes are ones that all of a maker's current models reach, since a window that is too small only costs a summary. */
export const KINDS: Record<ProviderKind, Kind> = {
  anthropic: {
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com',
    version: '/v1',
    defaultModel: 'claude-sonnet-5-5',
    contextWindow: 200_000,
    maxOutput: 16_000,
  },
  openai: {
    keyVariable: 'OPENAI_API_KEY',
    urlVariable: 'OPENAI_BASE_URL',
    url: 'https://api.openai.com/v1',
    defaultModel: 'gpt-6.1-sol',
    contextWindow: 128_000,
    maxOutput: 16_000,
  },
  google: {
    keyVariable: 'GEMINI_API_KEY',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    url: 'https://generativelanguage.googleapis.com',
    version: '/v1beta',
    defaultModel: 'gemini-3.8-flash',
    contextWindow: 200_000,
    maxOutput: 16_000,
  },
  compatible: {
    keyVariable: 'MUSTER_COMPATIBLE_KEY',
    urlVariable: 'MUSTER_COMPATIBLE_URL',
    contextWindow: 32_768,
    maxOutput: 4096,
  },
};

const CONCURRENCY = 64;
/** Muster's own instructions and tools take about 3,000 tokens of every request. */
const LEAST_INPUT = 4000;

export function isKind(name: string): name is ProviderKind {
  return Object.hasOwn(KINDS, name);
}

/** The variable without which a kind of provider is not set up. */
export function neededVariable(kind: ProviderKind): string {
  return KINDS[kind].url ? KINDS[kind].keyVariable : KINDS[kind].urlVariable;
}

export function endpointOf(name: string, settings: ProviderSettings, keySource: string): Endpoint {
  const { url: usualUrl = '', version, contextWindow, maxOutput } = KINDS[settings.kind];
  const { kind, url = usualUrl, key = '', context_window = contextWindow, concurrency = CONCURRENCY } = settings;
  const { max_output = Math.min(maxOutput, Math.floor(context_window / 4)) } = settings;
  const base = url.replace(/(?<!\/)\/+$/, '');
  const versioned = version && !/\/v\d\w*$/.test(base) ? base + version : base;
  return { name, kind, url: versioned, key, context_window, max_output, concurrency, keySource };
}

/** Why calls to an endpoint cannot work, if there is a reason. It quotes nothing, since a key may be in the wrong place. */
export function endpointProblem({ url, key, context_window, max_output }: Endpoint): string | undefined {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    return 'needs a URL that begins with http:// or https://, such as http://localhost:11434/v1';
  if (parsed.username || parsed.password || /[?#]/.test(url))
    return 'has a user, a password, a query or a fragment in its URL. Give the key apart from the URL';
  if (!/^[\x21-\x7e]*$/.test(key)) return 'has a key with a space, a line break or a character outside ASCII';
  if (context_window - max_output < LEAST_INPUT)
    return `needs a context window at least ${LEAST_INPUT} tokens larger than its longest answer (${max_output})`;
  return undefined;
}

/** Each maker has a header of its own for a key, but all take a login's token as OAuth says. */
export function signedIn({ bearer, key }: Endpoint, given: RequestInit['headers']): RequestInit['headers'] {
  if (!bearer) return given;
  const others = [...new Headers(given)].filter(([name]) => !name.endsWith('api-key'));
  return { ...Object.fromEntries(others), authorization: `Bearer ${key}` };
}

/** The providers that the environment sets up, in the order in which one becomes the default. */
export function settingsFrom(env: Environment): ProviderSettings[] {
  return PROVIDER_KINDS.filter((kind) => env[neededVariable(kind)]?.trim()).map((kind) => {
    const { keyVariable, urlVariable } = KINDS[kind];
    const prefix = `MUSTER_${kind.toUpperCase()}_`;
    const settings = {
      kind,
      url: env[urlVariable]?.trim() || undefined,
      key: env[keyVariable]?.trim(),
      context_window: countFrom(env, `${prefix}CONTEXT_WINDOW`),
      max_output: countFrom(env, `${prefix}MAX_OUTPUT`),
      concurrency: countFrom(env, `${prefix}CONCURRENCY`),
    };
    const problem = endpointProblem(endpointOf(kind, settings, keyVariable));
    if (problem)
      throw new SettingError(`The provider ${kind} ${problem}. Check ${urlVariable}, ${keyVariable} and ${prefix}*.`);
    return settings;
  });
}
