import type {
  LanguageModelV3CallOptions,
  LanguageModelV3ProviderTool,
  LanguageModelV3StreamPart,
  LanguageModelV3Usage,
} from '@ai-sdk/provider';
import { ModelError, SEARCH_OUTPUT } from './model.js';

const INSTRUCTIONS =
  'Search the web for what the user gives you. Report briefly what the sources say, with their dates. Add nothing from memory.';
const MOST_SOURCES = 20;
/** Far above what the output limit allows. */
const MOST_CHARACTERS = 100_000;

/** One call of its own in which the model may only search, so that nothing of one provider's gets into a transcript. */
export function searchCall(
  tool: Omit<LanguageModelV3ProviderTool, 'type'>,
  query: string,
  abortSignal: AbortSignal,
): LanguageModelV3CallOptions {
  return {
    prompt: [
      { role: 'system', content: INSTRUCTIONS },
      { role: 'user', content: [{ type: 'text', text: query }] },
    ],
    tools: [{ type: 'provider', ...tool }],
    maxOutputTokens: SEARCH_OUTPUT,
    providerOptions: { openai: { store: false } },
    abortSignal,
  };
}

export async function hearSearch(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
): Promise<{ report: string; usage: LanguageModelV3Usage }> {
  let text = '';
  let usage: LanguageModelV3Usage | undefined;
  const sources = new Map<string, string>();
  for await (const part of stream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'tool-result' && part.isError && sources.size === 0)
      throw new ModelError('fatal', `could not search: ${JSON.stringify(part.result)}`, { spent: true });
    if (part.type === 'text-delta' && text.length < MOST_CHARACTERS) text += part.delta;
    if (part.type === 'source' && part.sourceType === 'url' && sources.size < MOST_SOURCES)
      sources.set(part.url, part.title ?? '');
    if (part.type === 'finish') ({ usage } = part);
  }
  if (!usage) throw new ModelError('retryable', 'ended its search unfinished.', { spent: true });
  const listed = [...sources].map(([url, title]) => `- ${title} ${url}`);
  const origin =
    listed.length > 0 ? `Sources:\n${listed.join('\n')}` : '[It named no source, so this may be from memory.]';
  return { report: `${text.trim()}\n\n${origin}`, usage };
}
