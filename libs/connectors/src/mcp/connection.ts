import { createRequire } from 'node:module';
import {
  Client,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import type { JsonObject } from '#lib/json';
import { neverLeft, type Send } from '#lib/network';
import type { Child } from '#lib/sandbox';
import type { ToolContext } from '#lib/tools';
import { Allowance, ServerFault, SessionLost } from './faults.js';
import { ChildTransport, httpTransport } from './transports.js';

export type McpEndpoint = { spawn(): Promise<Child> } | { url: string; headers?: Record<string, string>; send: Send };
export type McpDefinition = Pick<Tool, 'name' | 'description' | 'inputSchema'>;

type Image = { name: string; data: Buffer };

/** `uncertain` is whether the tool may have run although it gave no result. */
export type McpOutcome = { text: string; isError: boolean; images?: Image[] } | { fault: unknown; uncertain: boolean };

const { version } = createRequire(import.meta.url)('#package') as { version: string };

/** `npx` may have to download the server first. */
const START = 120_000;
const MOST_IMAGES = 8;
const PING = 5000;
/** Not every server tells of a change to its tools. */
const LISTING_LIFE = 60_000;
/** A call's deadline is in the log, and reaches it as its signal. */
const NO_TIMEOUT = 2 ** 31 - 1;

function textOf({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0) return structuredContent === undefined ? '' : JSON.stringify(structuredContent);
  const texts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[${part.name}: ${part.uri}]`;
    if (part.type === 'image') return '[an image]';
    if (part.type !== 'resource') return `[${part.mimeType}, left out]`;
    return 'text' in part.resource ? part.resource.text : `[${part.resource.uri}, not text, left out]`;
  });
  return texts.join('\n');
}

function imagesOf({ content }: CallToolResult): Image[] {
  const images = content.filter((part) => part.type === 'image').slice(0, MOST_IMAGES);
  return images.map(({ mimeType, data }, at) => ({
    name: `image-${at + 1}.${/^image\/(png|jpeg|gif|webp)$/.exec(mimeType)?.[1] ?? 'bin'}`,
    data: Buffer.from(data, 'base64'),
  }));
}

/** One session with one server. It offers the server nothing: no sampling, no roots and no questions to a person. */
export class McpConnection {
  /** Fires, with the reason, when it can no longer be used. */
  readonly ended: AbortSignal;
  private readonly ending = new AbortController();
  private readonly allowance = new Allowance();
  private readonly client: Client;
  private readonly opened: Promise<void>;
  private readonly transport: Promise<Transport>;
  private listing: { tools: Promise<McpDefinition[]>; until: number } | undefined;
  private checked: Promise<unknown> | undefined;
  private closed: Promise<void> | undefined;

  constructor(endpoint: McpEndpoint) {
    this.ended = this.ending.signal;
    // Some stdio servers exit on the probe for a newer protocol. The SDK's diagnostics could quote a secret.
    const mode = 'url' in endpoint ? 'auto' : 'legacy';
    this.client = new Client({ name: 'muster', version }, { logger: {}, versionNegotiation: { mode } });
    this.client.setNotificationHandler('notifications/tools/list_changed', () => void (this.listing = undefined));
    const onFault = (fault: Error): void => void this.close(fault);
    this.transport =
      'url' in endpoint
        ? Promise.resolve(httpTransport(endpoint, this.allowance, onFault))
        : endpoint.spawn().then((child) => new ChildTransport(child, this.allowance, onFault));
    this.opened = this.transport.then((transport) => this.client.connect(transport, { timeout: START }));
    this.opened.catch(onFault);
  }

  /** The same list until the server's tools may have changed. */
  async tools(): Promise<McpDefinition[]> {
    await this.checked;
    if (this.ended.aborted) throw this.ended.reason;
    if (this.listing && performance.now() < this.listing.until) return this.listing.tools;
    this.listing = { tools: this.list(), until: performance.now() + LISTING_LIFE };
    return this.listing.tools;
  }

  async call({ name, inputSchema }: McpDefinition, args: JsonObject, context: ToolContext): Promise<McpOutcome> {
    const { key, team, agent, thread, chain, metadata } = context;
    const _meta = { 'muster/call': { key, team, agent, thread, chain, metadata } };
    if (context.signal.aborted || this.ended.aborted) return { fault: this.reason('Cancelled.'), uncertain: false };
    this.allowance.renew();
    try {
      // Without its output schema, whose patterns the SDK would run with no bound on their time.
      const options = { signal: context.signal, timeout: NO_TIMEOUT, toolDefinition: { name, inputSchema } };
      const result = await this.client.callTool({ name, arguments: args, _meta }, options);
      return { text: textOf(result), isError: result.isError === true, images: imagesOf(result) };
    } catch (error) {
      if (context.signal.aborted) this.checkAlive();
      else if (error instanceof ProtocolError) return { text: error.message, isError: true };
      const fault = this.failed(error);
      if (fault instanceof SessionLost) throw fault;
      const isRefused = error instanceof SdkHttpError && error.status < 500;
      return { fault, uncertain: !isRefused && !neverLeft(error) };
    }
  }

  close(reason: Error = new ServerFault('It was stopped.')): Promise<void> {
    this.ending.abort(reason);
    return (this.closed ??= this.hangUp().catch(() => undefined));
  }

  private async list(): Promise<McpDefinition[]> {
    try {
      await this.opened;
      this.allowance.renew();
      return (await this.client.listTools(undefined, { cacheMode: 'bypass' })).tools;
    } catch (error) {
      const fault = this.failed(error);
      void this.close(fault as Error);
      throw fault;
    }
  }

  /** A server that has restarted answers 404 to an old session, or, like the reference server, 400. */
  private failed(error: unknown): unknown {
    const isLost = error instanceof SdkHttpError && [400, 404].includes(error.status);
    if (isLost && this.client.transport?.sessionId) void this.close(new SessionLost(error.message));
    return this.reason(error);
  }

  private reason(otherwise: unknown): unknown {
    return this.ended.aborted ? this.ended.reason : otherwise;
  }

  /** After a call was given up: one slow tool is no reason to end the others, but a server that hangs is replaced. */
  private checkAlive(): void {
    this.checked = this.client.listTools(undefined, { cacheMode: 'bypass', timeout: PING }).catch(() => {
      void this.close(new SessionLost('It had stopped answering.'));
    });
  }

  private async hangUp(): Promise<void> {
    const transport = await this.transport;
    if (transport instanceof StreamableHTTPClientTransport) {
      const timer = setTimeout(() => void transport.close(), 1000);
      await transport.terminateSession().catch(() => undefined);
      clearTimeout(timer);
    }
    await transport.close();
  }
}
