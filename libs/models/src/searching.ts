import type { LanguageModelV3, LanguageModelV3ProviderTool } from '@ai-sdk/provider';
import { ModelError } from './model.js';

const INSTRUCTIONS =
  'Search the web for what the user gives you. Report briefly what the sources say, with their dates. Add nothing from memory.';
const MOST_TOKENS = 4000;
const MOST_SOURCES = 20;

/** One call of its own in which the model may only search, so that nothing of one provider's gets into a transcript. */
export async function searchWith(
  model: LanguageModelV3,
  tool: Omit<LanguageModelV3ProviderTool, 'type'>,
  query: string,
  abortSignal: AbortSignal,
): Promise<string> {
  const { stream } = await model.doStream({
    prompt: [
      { role: 'system', content: INSTRUCTIONS },
      { role: 'user', content: [{ type: 'text', text: query }] },
    ],
    tools: [{ type: 'provider', ...tool }],
    maxOutputTokens: MOST_TOKENS,
    providerOptions: { openai: { store: false } },
    abortSignal,
  });
  let report = '';
  const sources = new Map<string, string>();
  for await (const part of stream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'tool-result' && part.isError && sources.size === 0)
      throw new ModelError('fatal', `could not search: ${JSON.stringify(part.result)}`);
    if (part.type === 'text-delta') report += part.delta;
    if (part.type === 'source' && part.sourceType === 'url') sources.set(part.url, part.title ?? '');
  }
  const listed = [...sources].slice(0, MOST_SOURCES).map(([url, title]) => `- ${title} ${url}`);
  return `${report.trim()}\n\n${listed.length > 0 ? `Sources:\n${listed.join('\n')}` : '[It named no source, so this may be from memory.]'}`;
}
