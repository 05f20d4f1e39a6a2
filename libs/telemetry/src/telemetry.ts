import { pino, type Logger } from 'pino';
import type { CommitReport } from '#lib/log';
import type { Runtime } from '#lib/runtime';

/** One node's traces, metrics and logs. */
export class Telemetry {
  private constructor(readonly logger: Logger) {}

  static start(_env: Record<string, string | undefined>, logger?: Logger): Promise<Telemetry> {
    return Promise.resolve(new Telemetry(logger ?? pino({ level: 'warn' }, process.stderr)));
  }

  watch(_runtime: Runtime): void {}

  committed(_report: CommitReport): void {}

  /** Runs one operation. `run` gets the trace context that a chain which it starts belongs to. */
  request<T>(
    _operation: string,
    traceparent: string | undefined,
    run: (traceparent: string | undefined) => Promise<T>,
  ): Promise<T> {
    return run(traceparent);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}
