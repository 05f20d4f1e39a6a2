import {
  isChange,
  operations,
  type EventView,
  type InputOf,
  type OperationName,
  type OutputOf,
  type TokenView,
} from '#lib/api';
import { NEVER } from '#lib/cluster';
import { copy } from '#lib/json';
import { Refusal } from '#lib/rules';
import { admit, type Credentials } from './admission.js';
import type { Caller } from './handlers/context.js';
import { everyFeature } from './feature.js';
import type { MusterOptions } from './options.js';
import { assemble, type Parts } from './parts.js';
import { dispatch, runOnTeam, type TeamRequest } from './routing.js';
import { takeSubmission, type Submission } from './submission.js';

/** One thing that a follower of a team is sent. With neither, nothing has happened for a while. */
export interface Frame {
  event?: EventView;
  token?: TokenView;
}

const POLL_SECONDS = 15;

/** A running node. Every transport is a thin wrapper around `call` and `follow`. */
export class Muster {
  /** The requests that are held open by their `wait`. */
  private readonly polls = new Set<AbortController>();
  private readonly underWay = new Set<Promise<unknown>>();
  private drained = false;
  private closed: Promise<void> | undefined;

  private constructor(readonly parts: Parts) {}

  static async open(options: MusterOptions): Promise<Muster> {
    const muster = new Muster(await assemble(options));
    const { parts } = muster;
    try {
      await parts.cluster.start(parts.runtime, (request, signal) =>
        ('operation' in request
          ? runOnTeam(parts, request as TeamRequest, signal)
          : takeSubmission(parts.runtime, request as Submission)
        ).catch((error: unknown) => muster.refuse(error)),
      );
      if (!options.passive) for (const feature of everyFeature(parts)) await feature.start?.();
    } catch (error) {
      await muster.close();
      throw error;
    }
    return muster;
  }

  /** Runs an operation. Without credentials it runs as the operator. It fails only with a `Refusal`. */
  call<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    credentials?: Credentials,
  ): Promise<OutputOf<Name>> {
    const { telemetry, options } = this.parts;
    const { token, key, signal }: Credentials = credentials ?? { token: options.token };
    const answer = telemetry.request(name, credentials?.traceparent, (traceparent) =>
      this.run(name, input, { token, key, signal, traceparent }),
    );
    const done = (): boolean => this.underWay.delete(answer);
    this.underWay.add(answer);
    answer.then(done, done);
    return answer as Promise<OutputOf<Name>>;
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
    for (let wait = 0; !credentials.signal?.aborted && !this.drained; wait = POLL_SECONDS) {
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

  /** Whether the node should be sent requests. */
  async isReady(): Promise<boolean> {
    return this.parts.cluster.isReady && this.parts.store.sql`SELECT 1`.then(Boolean, () => false);
  }

  /**
   * Lets the calls in flight finish and hands the teams over. Requests that wait are then answered as things stand. The
   * node goes on passing requests to the others until it is closed.
   */
  async drain(): Promise<void> {
    await this.parts.cluster.drain();
    this.drained = true;
    for (const poll of this.polls) poll.abort();
  }

  /** Drains, answers the requests that are under way, and closes the store. */
  close(): Promise<void> {
    const { cluster, runtime, store, telemetry } = this.parts;
    this.closed ??= (async () => {
      await this.drain();
      await Promise.allSettled(this.underWay);
      for (const feature of everyFeature(this.parts)) await feature.close?.();
      await cluster.close();
      await runtime.close();
      await telemetry.close();
      await store.close();
    })();
    return this.closed;
  }

  private async run(name: OperationName, given: unknown, credentials: Credentials): Promise<object> {
    try {
      // A caller in this process shares no object with a team's state, in either direction.
      const { caller, input } = await admit(this.parts, name, given, credentials);
      if (!(input as { wait?: number }).wait) return copy(await dispatch(this.parts, name, copy(input), caller, NEVER));
      const output = await this.poll(name, copy(input), caller, credentials.signal);
      // The token may have been revoked while the request waited.
      await this.parts.tokens.authenticate(credentials.token);
      return copy(output);
    } catch (error) {
      return this.refuse(error);
    }
  }

  private async poll(
    name: OperationName,
    input: object,
    caller: Caller,
    gone: AbortSignal | undefined,
  ): Promise<object> {
    const poll = new AbortController();
    const abort = (): void => poll.abort();
    if (this.drained || gone?.aborted) abort();
    gone?.addEventListener('abort', abort);
    this.polls.add(poll);
    try {
      return await dispatch(this.parts, name, input, caller, poll.signal);
    } catch (error) {
      const isSafeToRepeat = caller.request ?? !isChange(operations[name]);
      if (!this.drained || gone?.aborted || !isSafeToRepeat) throw error;
      return await dispatch(this.parts, name, { ...input, wait: 0 }, caller, NEVER);
    } finally {
      gone?.removeEventListener('abort', abort);
      this.polls.delete(poll);
    }
  }

  private refuse(error: unknown): never {
    if (error instanceof Refusal) throw error;
    this.parts.logger.error({ err: error }, 'A request failed.');
    throw new Refusal('internal', 'The server failed on this request. Its log has the cause.', undefined, {
      cause: error,
    });
  }
}
