import type { EventOf, Instant, LogEvent, RequestKey, Seq } from './event.js';
import { Refusal } from './refusal.js';
import type { StreamState } from './rules.js';

interface Evolving<State, Events> {
  version: number;
  evolve(state: State, event: EventOf<Events>): void;
}

/** One input being decided. Each event is applied as it is emitted, so the next rule sees it. */
export class Decision<State extends StreamState, Events> {
  readonly events: EventOf<Events>[] = [];
  /** Never earlier than the last event, whatever the clock of this node says. */
  readonly now: Instant;
  private inputSeq: Seq = 0;
  private cause: Seq | undefined;

  constructor(
    private readonly rules: Evolving<State, Events>,
    readonly state: State,
    private readonly input: { type: string; data: unknown; actor: string; request?: RequestKey },
    now: Instant,
  ) {
    this.now = Math.max(now, state.time);
  }

  get actor(): string {
    return this.input.actor;
  }

  /** Runs the rule for the input, and holds it to refusing only before it has emitted. */
  run(rule: () => void): EventOf<Events>[] {
    try {
      rule();
    } catch (error) {
      if (!(error instanceof Refusal) || this.events.length === 0) throw error;
      throw new Error(`The rule for ${this.input.type} refused after it had emitted.`, { cause: error });
    }
    this.accept();
    return this.events;
  }

  /** Logs the input itself. The first `emit` does that for an input that has no chain and no cause. */
  accept(chain: Seq | null = null, cause: Seq | null = null): Seq {
    if (this.inputSeq === 0) {
      const { type, data, request } = this.input;
      this.inputSeq = this.record(type, data, chain, cause, { rules: this.rules.version, request });
    }
    return this.inputSeq;
  }

  emit<T extends keyof Events & string>(type: T, data: Events[T], chain: Seq | null = null, cause?: Seq): Seq {
    const input = this.accept();
    return this.record(type, data, chain, cause ?? this.cause ?? input, undefined);
  }

  /** Runs a rule whose events follow from `cause`, where the input only gave the occasion. */
  because(cause: Seq, rule: () => void): void {
    const outer = this.cause;
    this.cause = cause;
    rule();
    this.cause = outer;
  }

  private record(type: string, data: unknown, chain: Seq | null, cause: Seq | null, input: LogEvent['input']): Seq {
    const seq = this.state.seq + 1;
    const event = { seq, type, time: this.now, cause, actor: this.input.actor, chain, data, input } as EventOf<Events>;
    this.rules.evolve(this.state, event);
    this.events.push(event);
    return seq;
  }
}
