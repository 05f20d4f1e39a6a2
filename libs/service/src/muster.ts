import { setMaxListeners } from 'node:events';
import { operations, type EventView, type InputOf, type OperationName, type OutputOf, type TokenView } from '#lib/api';
import { SHARDS } from '#lib/log';
import { Refusal } from '#lib/rules';
import { soleOwner } from '#lib/runtime';
import { admit, runOnAccount, runOnTeam, streamOf, type Credentials, type TeamRequest } from './dispatch.js';
import type { MusterOptions } from './options.js';
import { assemble, type Parts } from './parts.js';

/** One thing that a follower of a team is sent. With neither, nothing has happened for a while. */
export interface Frame {
  event?: EventView;
  token?: TokenView;
}

const ALL_SHARDS = Array.from({ length: SHARDS }, (_, shard) => shard);
const POLL_SECONDS = 15;

/** A running node. Every transport is a thin wrapper around `call` and `follow`. */
export class Muster {
  private readonly closing = new AbortController();
  private closed: Promise<void> | undefined;

  private constructor(readonly parts: Parts) {
    setMaxListeners(0, this.closing.signal);
  }

  static async open(options: MusterOptions): Promise<Muster> {
    const parts = await assemble(options, () => soleOwner);
    parts.runtime.gain(ALL_SHARDS);
    return new Muster(parts);
  }

  /** Runs an operation. Without credentials it runs as the operator. It fails only with a `Refusal`. */
  call<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    credentials?: Credentials,
  ): Promise<OutputOf<Name>> {
    const { telemetry, options } = this.parts;
    return telemetry.request(name, credentials?.traceparent, (traceparent) =>
      this.run(name, input, { ...(credentials ?? { token: options.token }), traceparent }),
    ) as Promise<OutputOf<Name>>;
  }

  /**
   * A team's events from `after` on, live, with no gap or repeat. It asks for one page after another, so a slow reader
   * holds up nobody, a revoked token ends it, and it carries on when the team moves to another node.
   */
  async *follow(
    request: { team: string; after?: number; tokens?: boolean },
    credentials: Credentials,
  ): AsyncGenerator<Frame[]> {
    let { after = 0 } = request;
    let tokens_after = request.tokens ? 0 : undefined;
    for (let wait = 0; !credentials.signal?.aborted && !this.closing.signal.aborted; wait = POLL_SECONDS) {
      const { items, tokens = [] } = await this.call(
        'event.list',
        { team: request.team, after, limit: 500, wait, tokens_after },
        credentials,
      );
      after = items.at(-1)?.seq ?? after;
      tokens_after = tokens.at(-1)?.id ?? tokens_after;
      const place = ({ event, token }: Frame): number => event?.seq ?? (token?.after ?? 0) + 0.5;
      yield [...items.map((event) => ({ event })), ...tokens.map((token) => ({ token }))].sort(
        (a, b) => place(a) - place(b),
      );
    }
  }

  /** Whether the node can serve requests. */
  async isReady(): Promise<boolean> {
    return !this.closing.signal.aborted && this.parts.store.sql`SELECT 1`.then(Boolean, () => false);
  }

  /** Lets calls in flight finish, stores all that was decided, and closes the store. */
  close(): Promise<void> {
    const { runtime, store, options } = this.parts;
    this.closed ??= (async () => {
      this.closing.abort();
      await runtime.release(ALL_SHARDS, options.grace ?? 25_000);
      await runtime.close();
      await this.parts.telemetry.close();
      await store.close();
    })();
    return this.closed;
  }

  private async run(name: OperationName, given: unknown, credentials: Credentials): Promise<object> {
    const { parts } = this;
    try {
      const { caller, input } = await admit(parts, name, given, credentials);
      const signal = credentials.signal ?? this.closing.signal;
      if (operations[name].scope === 'account') return await runOnAccount(name, input, { ...caller, parts, signal });
      const { team, name: teamName } = input as { team?: string; name?: string };
      return await this.route({ ...caller, operation: name, team: team ?? teamName ?? '', input }, signal);
    } catch (error) {
      throw this.refusalFor(error);
    }
  }

  private route(request: TeamRequest, signal: AbortSignal): Promise<object> {
    return runOnTeam(this.parts, streamOf(request), request, signal);
  }

  private refusalFor(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    this.parts.logger.error({ err: error }, 'A request failed.');
    return new Refusal('internal', 'The server failed on this request. Its log has the cause.', undefined, {
      cause: error,
    });
  }
}
