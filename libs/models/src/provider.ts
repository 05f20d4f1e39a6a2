import type { LanguageModelV3StreamResult, LanguageModelV3Usage } from '@ai-sdk/provider';
import { isJsonObject } from '#lib/json';
import { poster, sender, type AddressGuard } from '#lib/network';
import type { Usage } from '#lib/team';
import { hear } from './answer-stream.js';
import { DIALECTS, type Dialect } from './dialects.js';
import { KINDS, type Endpoint } from './endpoints.js';
import { failureOf, refusedReasoning } from './failures.js';
import { FairShare } from './fair-share.js';
import { filesIn, mayBeAboutFiles, withFiles } from './files.js';
import {
  BYTES_PER_TOKEN,
  ModelError,
  type Model,
  type ModelAnswer,
  type ModelRequest,
  type Searched,
} from './model.js';
import { promptFor, toolFor } from './prompt.js';
import { hearSearch, searchCall } from './searching.js';
import { Wire, type Listener } from './wire.js';

/** What the operator has set for all providers. */
export interface Conditions {
  /** How long a provider may say nothing, in milliseconds. */
  stall: number;
  /** Left out for the operator's own providers. */
  guard?: AddressGuard;
}

/** What the provider has refused in a request, and is left out of the next try. */
interface Refused {
  reasoning?: boolean;
  files?: boolean;
}

const LISTING_TIME = 5000;
const NOT_FOR_CHAT = /embed|rerank|whisper|tts|moderation/i;

/** One endpoint with its key, its connections and its cap on calls. */
export class Provider {
  private readonly share: FairShare;
  private readonly wire: Wire;
  private listed: Promise<string> | undefined;

  constructor(
    readonly endpoint: Endpoint,
    private readonly conditions: Conditions,
  ) {
    this.share = new FairShare(endpoint.concurrency);
    this.wire = new Wire(endpoint, poster(conditions.stall, conditions.guard));
  }

  model(name: string): Model {
    const { endpoint } = this;
    const { search } = DIALECTS[endpoint.kind];
    return {
      search:
        search &&
        ((query, stream, signal) => this.share.run(stream, signal, () => this.search(name, search, query, signal))),
      id: `${endpoint.name}/${name}`,
      contextWindow: endpoint.context_window,
      maxOutput: endpoint.max_output,
      answer: (request) => {
        const admitted = request.queued?.();
        return this.share.run(request.situation.stream, request.signal, async () => {
          await admitted?.();
          return this.answer(name, request);
        });
      },
    };
  }

  /** The model for someone who names none. An endpoint's is asked for once, and then stays the same. */
  async defaultModel(): Promise<string> {
    const { endpoint } = this;
    return (
      KINDS[endpoint.kind].defaultModel ??
      (this.listed ??= this.firstListed().catch((error: unknown) => {
        this.listed = undefined;
        const { kind, message } = failureOf(error, endpoint, `Asked for its models, ${endpoint.name}`, false);
        throw new ModelError(kind, `${message} Name one with MUSTER_MODEL=${endpoint.name}/NAME or in the team file.`);
      }))
    );
  }

  private async firstListed(): Promise<string> {
    const { url, key } = this.endpoint;
    const headers: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
    const send = sender(this.conditions.stall, this.conditions.guard);
    const response = await send(`${url}/models`, { headers, signal: AbortSignal.timeout(LISTING_TIME) });
    const listing: unknown = await response.json().catch(() => undefined);
    if (!response.ok) throw Object.assign(new Error(`${response.statusText}.`), { statusCode: response.status });
    const entries = isJsonObject(listing) && Array.isArray(listing.data) ? listing.data : [];
    for (const { id } of entries.filter(isJsonObject))
      if (typeof id === 'string' && /^[^\s\p{C}]{1,200}$/u.test(id) && !NOT_FOR_CHAT.test(id)) return id;
    throw new ModelError('fatal', 'listed none that can chat.');
  }

  private async answer(name: string, request: ModelRequest): Promise<ModelAnswer> {
    const { endpoint } = this;
    const listener = { begun: false, onText: (text: string) => request.onText(text) };
    try {
      const { stream } = await this.startWithLess(name, request, listener, {});
      const heard = await hear(stream);
      const parts = DIALECTS[endpoint.kind].sortOut?.(heard.parts) ?? heard.parts;
      // A summary replaces the transcript. A model that spends its whole answer on reasoning would leave nothing.
      if (request.situation.purpose === 'summary' && !parts.some((part) => part.type === 'text' && part.text.trim()))
        throw new ModelError('retryable', 'gave an empty summary of the transcript.', { spent: true });
      const { usage, written } = usageOf(heard.usage, [request.system, request.tools, request.messages], heard.parts);
      return { parts, usage, written, cutOff: heard.cutOff };
    } catch (error) {
      throw failureOf(error, endpoint, `${endpoint.name}/${name}`, listener.begun);
    }
  }

  private async search(
    name: string,
    tool: NonNullable<Dialect['search']>,
    query: string,
    signal: AbortSignal,
  ): Promise<Searched> {
    const { endpoint } = this;
    const listener = { begun: false };
    try {
      const { stream } = await this.wire.call(name, searchCall(tool, query, signal), listener);
      const { report, usage } = await hearSearch(stream);
      return { report, ...usageOf(usage, query, report) };
    } catch (error) {
      throw failureOf(error, endpoint, `${endpoint.name}/${name}`, listener.begun);
    }
  }

  /** Refused reasoning or files would otherwise fail every later turn of the conversation too. A refusal costs nothing. */
  private startWithLess(
    name: string,
    request: ModelRequest,
    listener: Listener,
    refused: Refused,
  ): Promise<LanguageModelV3StreamResult> {
    return this.start(name, request, listener, refused).catch((error: unknown) => {
      if (!refused.reasoning && refusedReasoning(error))
        return this.startWithLess(name, request, listener, { ...refused, reasoning: true });
      const isTooLong = failureOf(error, this.endpoint, name, false).kind === 'context_full';
      if (refused.files || isTooLong || !mayBeAboutFiles(error) || filesIn(request.messages).length === 0) throw error;
      return this.startWithLess(name, request, listener, { ...refused, files: true });
    });
  }

  private async start(
    name: string,
    request: ModelRequest,
    listener: Listener,
    { reasoning = false, files = false }: Refused,
  ): Promise<LanguageModelV3StreamResult> {
    const { kind, max_output } = this.endpoint;
    const dialect = DIALECTS[kind];
    const tools = request.tools.length > 0 ? request.tools.map(toolFor) : undefined;
    const prompt = promptFor({ system: request.system, messages: await withFiles(request, files) }, dialect, reasoning);
    const call = { prompt, tools, maxOutputTokens: max_output, abortSignal: request.signal };
    return this.wire.call(
      name,
      { ...call, ...dialect.adjust?.(call, name) },
      listener,
      (body) => tools && dialect.rewrite?.(body, tools),
    );
  }
}

/** Where an endpoint reports nothing, sizes stand in: otherwise no budget would ever stop it. */
function usageOf(usage: LanguageModelV3Usage, sent: unknown, received: unknown): { usage: Usage; written: number } {
  const guess = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);
  const within = (most: number, tokens = 0): number => Math.max(0, Math.min(tokens, most));
  const { total, cacheRead, cacheWrite } = usage.inputTokens;
  const all = within(2 ** 31, total) || guess(sent);
  const cached = within(all, cacheRead);
  const output = within(2 ** 31, usage.outputTokens.total) || guess(received);
  return { usage: { input: all - cached, cached, output }, written: within(all - cached, cacheWrite) };
}
