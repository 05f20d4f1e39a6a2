import {
  ReadBuffer,
  serializeMessage,
  StreamableHTTPClientTransport,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import type { Send } from '#lib/network';
import type { Child } from '#lib/sandbox';
import { ServerFault, type Allowance } from './faults.js';

const KEPT_STDERR = 64 * 1024;
/** How long a server has to save its work once its input has ended. */
const GOODBYE = 1000;

export type OnFault = (fault: Error) => void;

/** The SDK's own transport starts the process itself, and so outside any sandbox. */
export class ChildTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  private readonly buffer = new ReadBuffer({ maxBufferSize: Infinity });
  private said = '';

  constructor(
    private readonly child: Child,
    private readonly allowance: Allowance,
    private readonly onFault: OnFault,
  ) {}

  start(): Promise<void> {
    const { stdout, stderr, exited, refused } = this.child;
    stdout.on('data', (chunk: Buffer) => this.admits(chunk, true) && this.read(chunk));
    stderr.on('data', (chunk: Buffer) => {
      if (this.admits(chunk, false)) this.said = (this.said + chunk.toString()).slice(-KEPT_STDERR);
    });
    void exited.then((code) => {
      const hint = refused.size > 0 ? ` It asked for ${[...refused].slice(0, 5).join(', ')}, not in its hosts.` : '';
      this.onFault(new ServerFault(`It ended with code ${code}.${hint}`, this.said));
      this.onclose?.();
    });
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.child.stdin.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => void this.child.kill(), GOODBYE);
    this.child.stdin.end();
    await this.child.exited;
    clearTimeout(timer);
  }

  private admits(chunk: Buffer, messages: boolean): boolean {
    try {
      this.allowance.spend(chunk, messages);
      return true;
    } catch (fault) {
      this.onFault(fault as Error);
      void this.child.kill();
      return false;
    }
  }

  private read(chunk: Buffer): void {
    this.buffer.append(chunk);
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // JSON that is no message, such as a log line on the wrong stream.
      }
    }
  }
}

export function httpTransport(
  { url, headers, send }: { url: string; headers?: Record<string, string>; send: Send },
  allowance: Allowance,
  onFault: OnFault,
): StreamableHTTPClientTransport {
  async function* metered(response: Response, method: string | undefined): AsyncGenerator<Uint8Array> {
    const isStream = response.headers.get('content-type')?.includes('event-stream') === true;
    try {
      for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
        allowance.spend(chunk, isStream);
        yield chunk;
      }
    } catch (error) {
      // The SDK would leave the call waiting for an answer that can no longer come.
      const isCancelled = (error as Error).name === 'AbortError';
      if (error instanceof ServerFault || (method === 'POST' && !isCancelled)) onFault(error as Error);
      throw error;
    }
  }

  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    async fetch(target, init = {}) {
      const response = await send(String(target), init);
      if (!response.body) return response;
      const { status, statusText } = response;
      const body = ReadableStream.from(metered(response, init.method));
      return new Response(body, { status, statusText, headers: [...response.headers] });
    },
  });
}
