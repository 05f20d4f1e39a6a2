export type Redact = (text: string) => string;

/** A shorter secret would turn up in ordinary text, and taking it out would both garble that and give it away. */
export const SHORTEST_SECRET = 8;

const MARK = '[secret]';
const SPELT: Record<string, string[]> = {
  '&': ['&amp;'],
  '<': ['&lt;'],
  '>': ['&gt;'],
  '"': ['&quot;'],
  "'": ['&apos;'],
  ' ': ['\\+'],
  '\n': ['n'],
  '\r': ['r'],
  '\t': ['t'],
};

/** A character as it is, or as JSON, a URL or HTML writes it. */
function spellings(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  const percent = Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&');
  const ways = [percent, `&#0*${code};`, `&#x0*${hex};`, `u${hex.padStart(4, '0')}`, ...(SPELT[character] ?? [])];
  return `(?:${[...ways, `\\u{${hex}}`].join('|')})`;
}

/** Backslashes multiply with each layer of JSON, so their number is left open wherever there may be some. */
function patternOf(secret: string): RegExp {
  const parts = [...secret.matchAll(/(\\*)([^\\])/gsu)].map(([, slashes, character = '']) =>
    slashes || /[^a-z\d]/i.test(character) ? `(?:\\\\|%5c){0,7}${spellings(character)}` : character,
  );
  return new RegExp(parts.join(''), 'giu');
}

/** Base64 spells a secret in one of three ways, by how far into the encoded text it begins. */
function base64Cores(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
    const [from, to] = [Math.ceil((offset * 4) / 3), Math.floor((shifted.length * 4) / 3)];
    return (['base64', 'base64url'] as const).map((encoding) => shifted.toString(encoding).slice(from, to));
  });
}

/** Takes the secrets out of text, in the forms in which a server that echoes a request would write them. */
export function redactor(secrets: Iterable<string>): Redact {
  // The longest goes first, or a secret within it would leave the rest of it standing.
  const long = [...new Set(secrets)]
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  const forms = long.flatMap((secret) => {
    const bytes = Buffer.from(secret);
    const spelt = secret.replaceAll('\\', '').length < SHORTEST_SECRET ? [] : [patternOf(secret)];
    return [...spelt, ...new Set([secret, bytes.toString('hex'), ...base64Cores(bytes)])];
  });
  return (text) => forms.reduce<string>((rest, form) => rest.replaceAll(form, MARK), text);
}

/** For plain data: every key and every string in it. */
export function redactWithin<T>(value: T, redact: Redact): T {
  if (typeof value === 'string') return redact(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => redactWithin(item, redact)) as T;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), redactWithin(item, redact)])) as T;
}
