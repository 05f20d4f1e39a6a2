import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3StreamResult } from '@ai-sdk/provider';
import type { Post } from '#lib/network';
import { known } from '#lib/rules';
import { DIALECTS } from './dialects.js';
import { signedIn, type Endpoint } from './endpoints.js';
import { gather } from './gathering.js';
import { wellFormed } from './prompt.js';

export interface Listener {
  /** Whether an answer has started to arrive, and so may be paid for. */
  begun: boolean;
  onText?: (text: string) => void;
}

type Rewrite = (body: string) => string | undefined;

const KEPT_MODELS = 100;
/** The SDK hands this header on, which tells whose request it is. It is not sent. */
const CALL = 'muster-call';

/** Carries calls to one endpoint. Its SDK writes each request and reads each answer, and this does the HTTP between. */
export class Wire {
  /** An SDK may build and compile its parsers for each model that it opens, which costs more than a call. */
  private readonly models = new Map<string, Promise<LanguageModelV3>>();
  private readonly calls = new Map<string, { listener: Listener; rewrite?: Rewrite }>();
  private lastCall = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly post: Post,
  ) {}

  /** Resolves once the whole answer has arrived. */
  async call(
    name: string,
    options: LanguageModelV3CallOptions,
    listener: Listener,
    rewrite?: Rewrite,
  ): Promise<LanguageModelV3StreamResult> {
    const model = await this.open(name);
    const call = String(++this.lastCall);
    this.calls.set(call, { listener, rewrite });
    try {
      const answer = await model.doStream({ ...options, headers: { [CALL]: call } });
      listener.begun = true;
      return answer;
    } finally {
      this.calls.delete(call);
    }
  }

  private open(name: string): Promise<LanguageModelV3> {
    const { kind, key, url } = this.endpoint;
    if (this.models.size >= KEPT_MODELS) this.models.clear();
    const send: typeof fetch = (target, init) => this.send(target as string, init as RequestInit);
    const model = this.models.get(name) ?? DIALECTS[kind].open({ apiKey: key, baseURL: url, fetch: send }, name);
    this.models.set(name, model);
    return model;
  }

  private async send(url: string, init: RequestInit): Promise<Response> {
    const [signal, json] = [init.signal as AbortSignal, init.body as string];
    const { [CALL]: call = '', ...given } = init.headers as Record<string, string>;
    const { listener, rewrite } = known(this.calls.get(call), 'call');
    const { statusCode, headers, body } = await this.post(url, {
      headers: signedIn(this.endpoint, given) as Record<string, string>,
      body: wellFormed(rewrite?.(json) ?? json),
      signal,
    });
    const { fragments } = DIALECTS[this.endpoint.kind];
    const gathered = (): Promise<string> =>
      gather(body, fragments, (text) => listener.onText?.(text)).catch((error: unknown) => {
        listener.begun = true;
        throw error;
      });
    const text = await (statusCode < 300 ? gathered() : body.text());
    return new Response(text || null, { status: statusCode, headers: headers as Record<string, string> });
  }
}
