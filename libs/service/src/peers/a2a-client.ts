import { AGENT_CARD_PATH, SendMessageRequest, TaskState, type AgentCard, type Message, type Task } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
  type Client,
} from '@a2a-js/sdk/client';
import { TaskNotCancelableError, TaskNotFoundError } from '@a2a-js/sdk/errors';
import type { PeerRun, PeerRunStatus } from '#lib/api';
import { SHORTEST_SECRET } from '#lib/connectors';
import { excerpt } from '#lib/json';
import { reasonOf, wasGuarded, type Send } from '#lib/network';
import { Refusal } from '#lib/rules';
import { DEPTH_FIELD, textOfParts } from './runs.js';

export interface Outgoing {
  id: string;
  context: string | undefined;
  text: string;
  depth: number;
}

const STATUSES: Partial<Record<TaskState, PeerRunStatus>> = {
  [TaskState.TASK_STATE_SUBMITTED]: 'running',
  [TaskState.TASK_STATE_WORKING]: 'running',
  [TaskState.TASK_STATE_COMPLETED]: 'answered',
  [TaskState.TASK_STATE_INPUT_REQUIRED]: 'input_required',
  [TaskState.TASK_STATE_CANCELED]: 'stopped',
};

const LONGEST_ERROR = 500;

const legacyCompat = { enabled: true };

/** One peer, through the SDK. It fails only with a `Refusal`, whose code says whether trying again can help. */
export class A2aClient {
  private connected: { client: Client; card: AgentCard } | undefined;
  private keyHeader: string | undefined;

  constructor(
    private readonly peer: { name: string; url: string; key: string | undefined },
    private readonly send: Send,
    private readonly signal: AbortSignal,
  ) {}

  cardName(): Promise<string> {
    return this.ask((_, card) => Promise.resolve(excerpt(String(card.name), LONGEST_ERROR)));
  }

  start({ id, context, text, depth }: Outgoing): Promise<PeerRun> {
    const request = SendMessageRequest.fromJSON({
      message: {
        messageId: id,
        contextId: context,
        role: 'ROLE_USER',
        parts: [{ text }],
        metadata: { [DEPTH_FIELD]: depth },
      },
      configuration: { returnImmediately: true },
    });
    return this.ask(async (client) => this.runOf(await client.sendMessage(request)));
  }

  status(id: string): Promise<PeerRun> {
    return this.ask(async (client) => this.runOf(await client.getTask({ tenant: '', id, historyLength: 0 })));
  }

  /** A run that has already ended is given as it is. */
  stop(id: string): Promise<PeerRun> {
    return this.ask((client) =>
      client.cancelTask({ tenant: '', id, metadata: undefined }).then(
        (task) => this.runOf(task),
        (error: unknown) => {
          if (error instanceof TaskNotCancelableError) return this.status(id);
          throw error;
        },
      ),
    );
  }

  private runOf(result: Message | Task): PeerRun {
    if ('messageId' in result) return { status: 'answered', text: this.withoutKey(textOfParts(result.parts)) };
    const status = STATUSES[result.status?.state ?? TaskState.UNRECOGNIZED] ?? 'failed';
    const remark = textOfParts(result.status?.message?.parts ?? []);
    const made = result.artifacts.map(({ parts }) => textOfParts(parts)).join('\n\n');
    return { run: result.id, status, text: this.withoutKey((status === 'answered' && made) || remark) };
  }

  /** What a peer repeats of its key must not reach a log or a prompt. */
  private withoutKey(text: string): string {
    const { key = '' } = this.peer;
    return key.length < SHORTEST_SECRET ? text : text.replaceAll(key, '[key]');
  }

  private async ask<T>(use: (client: Client, card: AgentCard) => Promise<T>): Promise<T> {
    try {
      const { client, card } = (this.connected ??= await this.connect());
      return await use(client, card);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      if (error instanceof TaskNotFoundError) throw this.refusal('not_found', 'knows no such run.');
      const said = excerpt(this.withoutKey((error as Error).message), LONGEST_ERROR);
      throw this.refusal('conflict', this.connected ? `refused: ${said}` : `has no usable A2A agent card: ${said}`);
    }
  }

  private async connect(): Promise<{ client: Client; card: AgentCard }> {
    const options = { fetchImpl: ((url, init) => this.fetch(url as string | URL, init)) as typeof fetch, legacyCompat };
    const cardResolver = new DefaultAgentCardResolver(options);
    const url = new URL(this.peer.url);
    if (!url.pathname.endsWith('.json')) url.pathname = `${url.pathname.replace(/\/$/, '')}/${AGENT_CARD_PATH}`;
    const card = await cardResolver.resolve(url.href, '');
    for (const { scheme } of Object.values(card.securitySchemes ?? {}))
      if (scheme?.$case === 'apiKeySecurityScheme' && scheme.value.location === 'header')
        this.keyHeader = scheme.value.name;
    const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
    return { card, client: await new ClientFactory({ transports, cardResolver }).createFromAgentCard(card) };
  }

  private async fetch(target: string | URL, init: RequestInit = {}): Promise<Response> {
    const { url, key } = this.peer;
    const { origin, href } = new URL(target);
    // The card says where tasks go, and must not be able to send the key elsewhere.
    if (origin !== new URL(url).origin)
      throw this.refusal(
        'conflict',
        `has a card that points to another address, ${origin}. If you trust that, add the peer with it.`,
      );
    const headers = new Headers(init.headers);
    if (key) headers.set(this.keyHeader ?? 'authorization', this.keyHeader ? key : `Bearer ${key}`);
    const { status, body } = await this.exchange(href, { ...init, headers: [...headers], signal: this.signal });
    if (status === 401 || status === 403)
      throw this.refusal(
        'conflict',
        `${key ? 'did not accept the key' : 'needs a key'}. Set one with: muster peer add.`,
      );
    if (status === 429) throw this.refusal('overloaded', 'is taking no more for now (HTTP 429).');
    if (status >= 500) throw this.refusal('unavailable', `is not available (HTTP ${status}).`);
    return new Response(body || null, { status });
  }

  private async exchange(url: string, init: RequestInit): Promise<{ status: number; body: string }> {
    try {
      const response = await this.send(url, init);
      return { status: response.status, body: await response.text() };
    } catch (error) {
      const code = wasGuarded(error) ? 'conflict' : 'unavailable';
      throw this.refusal(code, `cannot be reached at ${new URL(url).origin}: ${reasonOf(error)}`);
    }
  }

  private refusal(code: Refusal['code'], what: string): Refusal {
    return new Refusal(code, `The peer ${this.peer.name} ${what}`);
  }
}
