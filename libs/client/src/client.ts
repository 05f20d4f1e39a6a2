import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { EventView, InputOf, OperationName, OutputOf, TokenView } from '#lib/api';
import type { TeamEvents } from '#lib/team';
import { MusterError, unreachable, unsendable } from './error.js';
import { ROUTES } from './routes.generated.js';

export interface ServerAddress {
  url: string;
  token: string;
}

export interface ClientOptions extends ServerAddress {
  /** Asked before each retry, for a server that may have moved. */
  relocate?: () => Promise<ServerAddress>;
  /** How often a request is sent again while the server is unavailable or overloaded. Default 3. */
  retries?: number;
}

export interface CallOptions {
  /** The idempotency key. Each change gets a random one, which covers the client's own retries. */
  key?: string;
  traceparent?: string;
  signal?: AbortSignal;
}

/** An event as the API gives it, with its data typed by its type. */
export type WireEvent = {
  [T in keyof TeamEvents]: Omit<EventView, 'type' | 'data'> & { type: T; data: TeamEvents[T] };
}[keyof TeamEvents];

export type Followed = WireEvent | { type: 'token'; data: TokenView };

export type Paged = {
  [N in OperationName]: OutputOf<N> extends { items: unknown[]; next: unknown } ? N : never;
}[OperationName];

/** A URL drops the segments `.` and `..`, so stopping the agent ".." would stop its whole team. */
function pathSegment(field: string, value: string): string {
  if (/^\.{0,2}$|\p{Cs}/u.test(value)) throw unsendable(field, value);
  return encodeURIComponent(value);
}

/** `randomUUID` is missing from a page that was served without TLS by another machine. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/** The server sends something every 15 seconds, so a stream that is silent for this long has died on the way. */
const LONGEST_SILENCE = 60_000;

/** Read by hand, because Safari cannot iterate over a stream. */
async function* messagesOf(body: NonNullable<Response['body']>): AsyncGenerator<EventSourceMessage> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  const messages: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => messages.push(message) });
  const close = (): void => void reader.cancel().catch(() => undefined);
  try {
    for (;;) {
      const silence = setTimeout(close, LONGEST_SILENCE);
      const read = await reader.read().finally(() => clearTimeout(silence));
      if (read.done) return;
      parser.feed(decoder.decode(read.value as Uint8Array, { stream: true }));
      yield* messages.splice(0);
    }
  } finally {
    close();
  }
}

/** Calls a Muster server over HTTP. It needs only `fetch`, so it runs in a browser too. */
export class MusterClient {
  constructor(private options: ClientOptions) {}

  async call<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    options: CallOptions = {},
  ): Promise<OutputOf<Name>> {
    const key = ROUTES[name].startsWith('GET') ? undefined : (options.key ?? randomKey());
    const headers = {
      ...(key && { 'idempotency-key': key }),
      ...(options.traceparent && { traceparent: options.traceparent }),
    };
    for (let attempt = 0; ; attempt++) {
      try {
        const response = await this.send(name, input, headers, options.signal);
        return (await response.json().catch((error: unknown) => this.broke(error, options.signal))) as OutputOf<Name>;
      } catch (error) {
        await this.backOff(error, attempt);
      }
    }
  }

  /** Every item of a paged list. */
  async *all<Name extends Paged>(
    name: Name,
    input: InputOf<Name>,
    { signal }: Pick<CallOptions, 'signal'> = {},
  ): AsyncGenerator<OutputOf<Name>['items'][number]> {
    for (let request = input; ;) {
      const page = await this.call(name, request, { signal });
      yield* page.items;
      if (page.next === null) return;
      request = { ...input, after: page.next };
    }
  }

  /** A team's events after `after`, live. It reconnects with no gap or repeat, and ends when the signal fires. */
  async *follow(
    { team, after = 0, tokens }: { team: string; after?: number; tokens?: boolean },
    signal?: AbortSignal,
  ): AsyncGenerator<Followed> {
    for (let attempt = 0; !signal?.aborted; attempt++) {
      try {
        const input = { team, after, tokens_after: tokens ? 0 : undefined };
        const { body } = await this.send('event.list', input, { accept: 'text/event-stream' }, signal);
        attempt = 0;
        for await (const message of body ? messagesOf(body) : []) {
          const data: unknown = JSON.parse(message.data);
          if (message.id) after = Number(message.id);
          yield message.event === 'token' ? { type: 'token', data: data as TokenView } : (data as WireEvent);
        }
        throw unreachable(this.options.url, 'it closed the stream');
      } catch (error) {
        if (signal?.aborted) return;
        await this.backOff(
          error instanceof MusterError ? error : unreachable(this.options.url, 'the stream broke', error),
          attempt,
        );
      }
    }
  }

  private async send(
    name: OperationName,
    input: object,
    extra: Record<string, string>,
    signal?: AbortSignal,
  ): Promise<Response> {
    const [method = '', template = ''] = ROUTES[name].split(' ');
    const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
    const path = template.replace(/\{(\w+)\}/g, (_, field: string) => {
      // A team file names its team itself.
      const value: unknown = rest.get(field) ?? rest.get('name');
      rest.delete(field);
      return pathSegment(field, String(value));
    });
    const hasBody = method !== 'GET' && method !== 'DELETE';
    const pairs = (hasBody ? [] : [...rest]).flatMap(([field, value]) =>
      [value].flat().map((item): [string, string] => [field, String(item)]),
    );
    const query = pairs.length === 0 ? '' : `?${String(new URLSearchParams(pairs))}`;
    const { url, token } = this.options;
    const headers = {
      authorization: `Bearer ${token}`,
      ...(hasBody && { 'content-type': 'application/json' }),
      ...extra,
    };
    const body = hasBody ? JSON.stringify(Object.fromEntries(rest)) : undefined;
    const response = await fetch(url.replace(/\/$/, '') + path + query, { method, headers, body, signal }).catch(
      (error: unknown) => this.broke(error, signal),
    );
    if (response.ok) return response;
    if (!response.headers.get('content-type')?.startsWith('application/problem+json')) {
      await response.body?.cancel();
      throw unreachable(url, `it gave status ${response.status}`);
    }
    throw new MusterError((await response.json()) as MusterError['problem']);
  }

  private broke(error: unknown, signal: AbortSignal | undefined): never {
    signal?.throwIfAborted();
    const { cause, message } = error as Error;
    throw unreachable(this.options.url, (cause as Error | undefined)?.message || message, error);
  }

  private async backOff(error: unknown, attempt: number): Promise<void> {
    const passing = error instanceof MusterError && (error.code === 'unavailable' || error.code === 'overloaded');
    if (!passing || attempt >= (this.options.retries ?? 3)) throw error;
    await new Promise((resolve) => setTimeout(resolve, Math.min(200 * 2 ** attempt, 2000)));
    this.options = { ...this.options, ...(await this.options.relocate?.()) };
  }
}
