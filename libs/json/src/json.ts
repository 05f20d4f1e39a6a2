export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

export const MAX_NESTING = 64;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Why a parsed value would not come back from the log as it went in, if there is a reason. */
export function unstorable(value: unknown, depth = 1): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : 'has a number that is out of range';
  if (['bigint', 'function', 'symbol'].includes(typeof value)) return `has a ${typeof value}, which JSON cannot hold`;
  if (typeof value !== 'object' || value === null) return undefined;
  if ('toJSON' in value && typeof value.toJSON === 'function')
    return 'has an object, such as a date, that is not plain JSON';
  if (depth > MAX_NESTING) return `is nested more than ${MAX_NESTING} levels deep`;
  for (const item of Object.values(value)) {
    const reason = unstorable(item, depth + 1);
    if (reason) return reason;
  }
  return undefined;
}

/** Parses text that may well not be JSON, such as what a model wrote. */
export function parseJson(text: string): { value: Json } | { problem: string } {
  try {
    const value = JSON.parse(text) as Json;
    const problem = unstorable(value);
    return problem ? { problem } : { value };
  } catch {
    return { problem: 'is not valid JSON' };
  }
}

/** A deep copy of plain data. Unlike `structuredClone`, it shares the strings. */
export function copy<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copy) as T;
  const copied = { ...value } as Record<string, unknown>;
  for (const key in copied) if (typeof copied[key] === 'object') copied[key] = copy(copied[key]);
  return copied as T;
}

/** The same text for the same value, whatever the order of its keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isJsonObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

export function byteLength(text: string): number {
  return Buffer.byteLength(text);
}

/** The first `length` characters, or one fewer where the cut would halve a surrogate pair. */
export function firstPart(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/** The same from the end. */
export function lastPart(text: string, length: number): string {
  return text.slice(Math.max(0, text.length - length)).replace(/^[\udc00-\udfff]/, '');
}

/** Cuts text that goes into an error or a summary. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = firstPart(text, length);
  return `${kept}… (${text.length - kept.length} more characters)`;
}

/** The length to cut the longest of these texts to, so that together they have at most `total` characters. */
export function fairLength(texts: string[], total: number): number {
  const lengths = texts.map((text) => text.length).sort((a, b) => a - b);
  let left = total;
  for (const [at, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - at));
    if (length > share) return share;
    left -= length;
  }
  return total;
}
