import type {
  LanguageModelV3,
  LanguageModelV3CallOptions as CallOptions,
  LanguageModelV3FunctionTool as FunctionTool,
  LanguageModelV3ProviderTool as ProviderTool,
} from '@ai-sdk/provider';
import type { ProviderKind } from './endpoints.js';
import { inCandidates, inChatCompletions, inMessages, inResponses, type Fragments } from './fragments.js';
import { withThinkingApart } from './inline-thinking.js';
import { TOOL_FILES, type Message, type ModelPart } from './model.js';

/** `apiKey` and `baseURL` are always given, or the SDK would take the operator's from the process's environment. */
interface Connection {
  apiKey: string;
  baseURL: string;
  fetch: typeof fetch;
}

type Call = Omit<CallOptions, 'tools'> & { tools?: FunctionTool[] };

/** What one kind of provider needs that the others do not. Each SDK is loaded when it is first used. */
export interface Dialect {
  open(connection: Connection, model: string): Promise<LanguageModelV3>;
  fragments: Fragments;
  /** The tool-call ids that it takes. */
  ids: RegExp;
  /** The key of what it attaches to its own reasoning. */
  signs?: string;
  /** Its own web search, as the SDK names it. */
  search?: Omit<ProviderTool, 'type'>;
  adjust?(call: Call, model: string): Partial<Call>;
  /** Changes the request where the SDK has no option for it. */
  rewrite?(body: string, tools: FunctionTool[]): string;
  /** Puts right what the endpoint left mixed up in an answer. */
  sortOut?(parts: ModelPart[]): ModelPart[];
}

const PLAIN_ID = /^[\w-]{1,40}$/;
const CACHED = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** These refuse their earlier reasoning once the system prompt has changed, as it does when a member joins. */
const BINDS_REASONING = /claude-(?:fable|opus|sonnet)-(?:5-[1-9](?!\d)|[6-9])/;
const DROP_STALE_REASONING = { anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: 'drop_block' } } } };

/** Marks the front, the end, and where the previous request ended, which a step of many calls puts out of the cache's sight. */
function withCacheMarks(prompt: Message[]): Message[] {
  const previousEnd = prompt.findLastIndex(({ role }) => role === 'assistant') - 1;
  return prompt.map((message, at) =>
    at === 0 || at === previousEnd || at === prompt.length - 1 ? { ...message, providerOptions: CACHED } : message,
  );
}

/**
 * Mistral's servers and many chat templates refuse a user's message that follows anything but an answer. That is what a
 * turn leaves behind when it fails or ends with a hand-off, so the silence in which it ended is spelt out.
 */
function withRolesInTurn(prompt: Message[]): Message[] {
  return prompt.flatMap((message, at): Message[] => {
    if (message.role !== 'user' || at <= 1 || prompt[at - 1]?.role === 'assistant') return [message];
    // A tool's images follow its result as a user's message, in the middle of a turn.
    const [first] = message.content;
    const text = first?.type === 'text' && first.text === TOOL_FILES ? 'I will look at the files.' : '[SILENT]';
    return [{ role: 'assistant', content: [{ type: 'text', text }] }, message];
  });
}

export const DIALECTS: Record<ProviderKind, Dialect> = {
  anthropic: {
    open: async (connection, model) => (await import('@ai-sdk/anthropic')).createAnthropic(connection)(model),
    fragments: inMessages,
    ids: PLAIN_ID,
    signs: 'anthropic',
    search: { id: 'anthropic.web_search_20250305', name: 'web_search', args: { maxUses: 2 } },
    adjust: ({ prompt, tools }, model) => ({
      // A request with no tools is a summary, which is sent once: caching it would only cost more.
      prompt: tools ? withCacheMarks(prompt) : prompt,
      providerOptions: BINDS_REASONING.test(model) ? DROP_STALE_REASONING : undefined,
    }),
  },
  openai: {
    open: async (connection, model) => (await import('@ai-sdk/openai')).createOpenAI(connection).responses(model),
    fragments: inResponses,
    ids: PLAIN_ID,
    signs: 'openai',
    search: { id: 'openai.web_search', name: 'web_search', args: {} },
    adjust: ({ tools }) => ({
      // Left unsaid, OpenAI makes a schema strict, and so every optional argument required.
      tools: tools?.map((tool) => ({ ...tool, strict: false })),
      providerOptions: { openai: { store: false } },
    }),
  },
  google: {
    open: async (connection, model) => (await import('@ai-sdk/google')).createGoogleGenerativeAI(connection)(model),
    fragments: inCandidates,
    ids: PLAIN_ID,
    signs: 'google',
    search: { id: 'google.google_search', name: 'google_search', args: {} },
    // The SDK uses `parameters`, a subset of OpenAPI that cannot say "any value". This field takes JSON Schema as it is.
    rewrite(body, tools) {
      const functionDeclarations = tools.map(({ name, description, inputSchema }) => ({
        name,
        description,
        parametersJsonSchema: inputSchema,
      }));
      return JSON.stringify({ ...(JSON.parse(body) as object), tools: [{ functionDeclarations }] });
    },
  },
  compatible: {
    async open(connection, model) {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      // The SDK files a Gemini gateway's thought signature under this name, but only sends back one under "google".
      return createOpenAICompatible({ ...connection, name: 'google', includeUsage: true })(model);
    },
    fragments: inChatCompletions,
    // Some models write ids such as functions.search:0, and are confused by any other.
    ids: /^[\x21-\x7e]{1,40}$/,
    adjust: ({ prompt }) => ({ prompt: withRolesInTurn(prompt) }),
    sortOut: withThinkingApart,
  },
};
