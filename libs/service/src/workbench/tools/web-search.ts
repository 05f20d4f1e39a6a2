import { excerpt, isJsonObject, parseJson, type Json, type JsonObject } from '#lib/json';
import type { Send } from '#lib/network';
import { SettingError, type Environment } from '#lib/settings';
import type { SearchTool } from '#lib/tools';
import { outsideTool, text } from './parameters.js';
import { bodyOf, reach } from './web-fetch.js';

const BRAVE = 'https://api.search.brave.com/res/v1/web/search';
const MOST_RESULTS = 10;

export const NO_SEARCH =
  'it has no model whose provider can search. The operator can set MUSTER_SEARXNG_URL or BRAVE_API_KEY.';

export type SearchWeb = (query: string, signal: AbortSignal) => Promise<string>;

/** The search service that the operator has set up, if any. */
export function searchService(env: Environment, send: Send): SearchWeb | undefined {
  const [searxng, brave = BRAVE] = ['MUSTER_SEARXNG_URL', 'MUSTER_BRAVE_URL'].map((variable) => {
    const url = env[variable]?.trim() || undefined;
    if (url && !(/^https?:\/\/[^@?#]+$/.test(url) && URL.canParse(url)))
      throw new SettingError(`${variable} must be an address such as http://localhost:8080, with no user or query.`);
    return url;
  });
  const key = env.BRAVE_API_KEY?.trim();
  if (key && !/^[\x21-\x7e]+$/.test(key)) throw new SettingError('BRAVE_API_KEY has a character that no key has.');

  async function ask(url: string, init: RequestInit, advice: string): Promise<JsonObject> {
    const response = await reach(send, url, init);
    const parsed = parseJson((await bodyOf(response)).toString());
    if (response.ok && 'value' in parsed && isJsonObject(parsed.value)) return parsed.value;
    throw new Error(`The search service answered ${response.status}, with no results. ${advice}`);
  }

  if (searxng) {
    return async (query, signal) => {
      const url = `${searxng.replace(/\/(search\/?)?$/, '')}/search?format=json&q=${encodeURIComponent(query)}`;
      return listOf((await ask(url, { signal }, 'SearXNG needs json among its search.formats.')).results);
    };
  }
  if (!key) return undefined;
  return async (q, signal) => {
    const headers = { accept: 'application/json', 'x-subscription-token': key };
    const url = `${brave}?${new URLSearchParams({ q, count: String(MOST_RESULTS), text_decorations: 'false' }).toString()}`;
    const { web } = await ask(url, { headers, signal }, 'Check BRAVE_API_KEY and its quota.');
    return listOf(isJsonObject(web) ? web.results : []);
  };
}

function listOf(results: Json | undefined): string {
  const found = (Array.isArray(results) ? results : []).filter(isJsonObject).slice(0, MOST_RESULTS);
  const lines = (values: unknown[]): string[] =>
    values.flatMap((value) => (typeof value === 'string' && value ? excerpt(value, 1000) : []));
  return found
    .map(({ title, url, content, description }) => lines([title, url, content, description]).join('\n'))
    .join('\n\n');
}

export function webSearch(search: SearchWeb | undefined): SearchTool {
  const tool = outsideTool<{ query: string }>({
    name: 'web_search',
    toolset: 'web',
    description: 'Searches the web, and gives what was found with its addresses. Read a source before you rely on it.',
    required: ['query'],
    properties: { query: { ...text('A few words, or a question.'), minLength: 1, maxLength: 400 } },
    repeatable: true,
    timeout: 180_000,
    async run({ query }, { signal }) {
      if (!search) throw new Error(`This agent cannot search: ${NO_SEARCH}`);
      return (await search(query, signal)) || 'Nothing was found.';
    },
  });
  return { ...tool, searches: true };
}
