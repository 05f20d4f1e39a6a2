import { mismatch, type Json } from '#lib/json';
import { readJsonFile, SettingError } from '#lib/settings';
import type { Rate, Usage } from '#lib/team';

/** Dollars for a million tokens, which is also millionths of a dollar for one. The cache's prices default to `input`. */
export interface Price {
  input: number;
  output: number;
  cached?: number;
  cache_write?: number;
}

/** Dollars for one call. */
export interface ToolPrice {
  call: number;
}

/** By `provider/name`, `provider/*`, `tool:name` or `tool:*`. Null takes a price away. */
export type Prices = Record<string, Price | ToolPrice | null>;

/** What an account's calls cost. It is `prepaid` if it has a balance to pay them from. */
export interface Terms {
  prices: Prices;
  prepaid: boolean;
}

const OPUS = { input: 5, cache_write: 6.25, cached: 0.5, output: 25 };
const SONNET = { input: 3, cache_write: 3.75, cached: 0.3, output: 15 };

/** Only what was read on the maker's own price list. */
const BUILT_IN: Prices = {
  'anthropic/claude-fable-5-1': { input: 10, cache_write: 12.5, cached: 0.25, output: 50 },
  'anthropic/claude-fable-5': { input: 10, cache_write: 12.5, cached: 1, output: 50 },
  'anthropic/claude-opus-5-5': { input: 4, cache_write: 5, cached: 0.2, output: 20 },
  'anthropic/claude-opus-5': OPUS,
  'anthropic/claude-opus-4-8': OPUS,
  'anthropic/claude-opus-4-7': OPUS,
  'anthropic/claude-opus-4-6': OPUS,
  'anthropic/claude-opus-4-5': OPUS,
  'anthropic/claude-sonnet-5-5': { input: 2, cache_write: 2.5, cached: 0.2, output: 10 },
  'anthropic/claude-sonnet-4-6': SONNET,
  'anthropic/claude-sonnet-4-5': SONNET,
  'anthropic/claude-haiku-4-5': { input: 1, cache_write: 1.25, cached: 0.1, output: 5 },
};

const dollars = { type: 'number', minimum: 0, maximum: 100_000 };
const TABLE = {
  type: 'object',
  additionalProperties: {
    type: ['object', 'null'],
    properties: { input: dollars, output: dollars, cached: dollars, cache_write: dollars, call: dollars },
    additionalProperties: false,
  },
};

const TOOL = 'tool:';

/** Why this is no entry for a price table, if there is a reason. */
export function priceProblem(name: string, price: Partial<Price & ToolPrice> | null): string | undefined {
  if (!/^(tool:([\w-]{1,64}|\*)|[\w-]{1,64}\/[^\s\p{C}]{1,200})$/u.test(name))
    return `${JSON.stringify(name)} must be provider/name, provider/*, tool:name or tool:*`;
  if (price === null) return undefined;
  const { call, ...tokens } = price;
  if (name.startsWith(TOOL)) {
    const hasTokens = Object.values<number | undefined>(tokens).some((value) => value !== undefined);
    if (call === undefined || hasTokens) return `${name} takes a price for a call, and no other`;
  } else if (call !== undefined || tokens.input === undefined || tokens.output === undefined)
    return `${name} needs prices for input and output, and takes none for a call`;
  return mismatch(TABLE, JSON.parse(JSON.stringify({ [name]: price })) as Json);
}

function tableProblem(table: Json): string | undefined {
  const problems = (): (string | undefined)[] =>
    Object.entries(table as unknown as Prices).map((entry) => priceProblem(...entry));
  return mismatch(TABLE, table) ?? problems().find(Boolean);
}

/** The built-in prices, with those of the operator's file over them. */
export function readPrices(file: string | undefined): Prices {
  if (!file) return BUILT_IN;
  const table = readJsonFile('MUSTER_PRICES', file);
  const problem = tableProblem(table);
  if (!problem) return { ...BUILT_IN, ...(table as unknown as Prices) };
  throw new SettingError(`MUSTER_PRICES names ${file}, which is no price table: ${problem}.`);
}

/** The price of the model with this `provider/name`. */
export function modelPrice(prices: Prices, id: string): Price | undefined {
  const slash = id.indexOf('/');
  const exact = prices[id];
  const price = exact === undefined ? prices[`${id.slice(0, slash)}/*`] : exact;
  return price && 'input' in price ? price : undefined;
}

/** What one call of a tool costs, in whole millionths of a dollar. Undefined if it is free. */
export function toolPrice(prices: Prices, name: string): number | undefined {
  const exact = prices[TOOL + name];
  const price = exact === undefined ? prices[`${TOOL}*`] : exact;
  return price && 'call' in price && price.call > 0 ? roundUp(price.call * 1e6) : undefined;
}

/** Nobody knows beforehand what the cache will do, so input is reserved at the dearest of its prices. */
export function rateOf({ input, cached = 0, cache_write = 0, output }: Price, maxOutput: number): Rate {
  return { input: Math.max(input, cached, cache_write), output, max_output: maxOutput };
}

/** In whole millionths of a dollar, rounded up. `written` is the part of the input that went into the cache. */
export function costOf(price: Price, { input, cached, output }: Usage, written: number): number {
  const exact =
    (input - written) * price.input +
    written * (price.cache_write ?? price.input) +
    cached * (price.cached ?? price.input) +
    output * price.output;
  return roundUp(exact);
}

function roundUp(exact: number): number {
  // Without the first rounding, 100 tokens at 1.1 would be 110.00000000000001 and cost 111.
  return Math.ceil(Number(exact.toFixed(6)));
}
