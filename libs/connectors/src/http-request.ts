import type { Json, JsonObject } from '#lib/json';
import { fillIn, METADATA, type HttpTool } from '#lib/team';
import type { ToolContext } from '#lib/tools';

export interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** Many servers refuse a longer header. */
const MOST_METADATA = 7000;
const MOST_URL = 16_000;

function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function percent(text: string): string {
  return Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');
}

/** Unlike `encodeURIComponent`, it takes half of a surrogate pair too. */
function inUrl(text: string): string {
  return text.replace(/[^\w.~-]+/g, percent);
}

function inHeader(text: string): string {
  return text.replace(/[^ -$&-~]+/g, percent);
}

/** Who calls, and the chain's metadata as JSON in ASCII. The model has no say in any of it. */
function contextHeaders({ key, team, agent, thread, chain, metadata }: ToolContext): Record<string, string> {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const json = metadata && JSON.stringify(metadata).replace(/[^ -~]/g, escape);
  if (json && json.length > MOST_METADATA)
    throw new Error(`The chain's metadata has ${json.length} characters, and a header holds ${MOST_METADATA}.`);
  return {
    'idempotency-key': key,
    'muster-team': inHeader(team),
    'muster-agent': inHeader(agent),
    'muster-thread': inHeader(thread),
    'muster-chain': String(chain),
    ...(json && { 'muster-metadata': json }),
  };
}

/** The request for one call. Whatever the arguments hold, it has the declared host, path segments and headers. */
export function requestFor(tool: HttpTool, args: JsonObject, context: ToolContext): HttpRequest {
  const rest = new Map(Object.entries(args));
  const valueOf = (name: string): string => {
    const [source = {}, key] = name.startsWith(METADATA)
      ? [context.metadata, name.slice(METADATA.length)]
      : [args, name];
    const value = Object.hasOwn(source, key) ? source[key] : undefined;
    if (value === undefined || value === null) throw new Error(`${tool.name} needs ${name}, which this call lacks.`);
    rest.delete(name);
    return asText(value);
  };

  const [, path = '', query = ''] = /^([^?]*)(.*)$/s.exec(tool.url) ?? [];
  const segments = path.split('/').map((template) => {
    const segment = fillIn(template, (name) => inUrl(valueOf(name)));
    if (segment !== template && /^(\.|%2e){0,2}$/i.test(segment))
      throw new Error(`${template} cannot be empty, "." or "..": that would be another path.`);
    return segment;
  });
  const url = new URL(segments.join('/') + fillIn(query, (name) => inUrl(valueOf(name))));
  const declared = Object.entries(tool.headers ?? {}).map(
    ([header, template]) => [header.toLowerCase(), fillIn(template, (name) => inHeader(valueOf(name)))] as const,
  );

  const { method = 'GET' } = tool;
  const hasBody = method !== 'GET' && method !== 'DELETE';
  // Servers differ on which of two values counts, and many read the query and the body as one.
  const fixed = [...rest.keys()].find((name) => url.searchParams.has(name));
  if (fixed !== undefined) throw new Error(`${fixed} is set by the tool itself. Leave it out.`);
  const pairs = [...(hasBody ? [] : rest)].flatMap(([name, value]) =>
    [value].flat().flatMap((item) => (item === null ? [] : `${inUrl(name)}=${inUrl(asText(item))}`)),
  );
  url.search = [url.search, ...pairs].filter(Boolean).join('&');
  if (url.href.length > MOST_URL) throw new Error(`The arguments make a URL of over ${MOST_URL} characters.`);
  return {
    url: url.href,
    method,
    headers: {
      accept: 'application/json, */*;q=0.8',
      'user-agent': 'muster',
      ...(hasBody && { 'content-type': 'application/json' }),
      ...Object.fromEntries(declared),
      ...contextHeaders(context),
    },
    body: hasBody ? JSON.stringify(Object.fromEntries(rest)) : undefined,
  };
}
