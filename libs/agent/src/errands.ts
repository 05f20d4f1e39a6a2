import { copy, excerpt, type Json, type JsonObject } from '#lib/json';
import type { TeamHost } from '#lib/projections';
import { known, RUNTIME, type Seq } from '#lib/rules';
import type { Errand, ErrandOutcome } from '#lib/team';

export interface ErrandContext {
  host: TeamHost;
  /** The same on every attempt. */
  key: string;
  signal: AbortSignal;
}

/** After a crash or a hand-over it is run again from its beginning. What it throws is the errand's error. */
export type RunErrand = (input: JsonObject, context: ErrandContext) => Promise<Json>;

/** Carries out a team's errands. They are safe to repeat, so a host that leaves does not wait for them. */
export class Errands {
  private readonly running = new Map<Seq, AbortController>();
  private paused = false;

  constructor(
    private readonly host: TeamHost,
    private readonly jobs: Record<string, RunErrand>,
  ) {}

  get busy(): boolean {
    return this.running.size > 0;
  }

  /** Runs what is open and durable, and aborts what no longer is. */
  review(): void {
    const { errands } = this.host.state;
    for (const [id, controller] of this.running) if (!errands.has(id)) controller.abort();
    if (this.paused) return;
    for (const errand of errands.values()) {
      if (errand.id <= this.host.visible && !this.running.has(errand.id)) void this.run(errand);
    }
  }

  pause(): void {
    this.paused = true;
    for (const controller of this.running.values()) controller.abort();
  }

  resume(): void {
    this.paused = false;
    this.review();
  }

  private async run({ id, job, input }: Errand): Promise<void> {
    const { host } = this;
    // A host does not outlive a lapse of its lease, and the next one runs the errand.
    if (!host.facilities.ownership.holds(host.stream.shard)) return;
    const controller = new AbortController();
    const { signal } = controller;
    this.running.set(id, controller);
    let outcome: ErrandOutcome;
    try {
      const result = await known(this.jobs[job], 'errand')(copy(input), {
        host,
        key: `${host.stream.id}-${id}`,
        signal,
      });
      outcome = { status: 'ok', result };
    } catch (error) {
      outcome = { status: 'error', result: excerpt(error instanceof Error ? error.message : String(error), 4000) };
    }
    this.running.delete(id);
    if (signal.aborted) this.review();
    else host.report({ type: 'errand.returned', actor: RUNTIME, data: { errand: id, ...outcome } });
  }
}
