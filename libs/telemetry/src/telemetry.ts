import type { Logger } from 'pino';
import { isChange, operations, type OperationName } from '#lib/api';
import type { CommitReport } from '#lib/log';
import { Refusal } from '#lib/rules';
import type { Runtime } from '#lib/runtime';
import type { Environment } from '#lib/settings';
import { createLogger } from './logs.js';
import { Metrics } from './metrics.js';
import type { Otlp } from './otlp.js';
import { isExported } from './settings.js';
import { TeamWatcher } from './team-watcher.js';
import { logFields, parseTraceparent } from './trace-ids.js';

/** The codes for which the server is at fault and not the caller. */
const FAULTS = new Set(['internal', 'damaged', 'unavailable']);

/** One node's traces, metrics and logs. The OpenTelemetry SDK is loaded only when something is sent or scraped. */
export class Telemetry {
  private readonly metrics = new Metrics();
  private otlp: Otlp | undefined;
  private runtime: Runtime | undefined;
  private watcher: TeamWatcher | undefined;

  private constructor(readonly logger: Logger) {}

  static async start(env: Environment, logger?: Logger): Promise<Telemetry> {
    const telemetry = new Telemetry(logger ?? (await createLogger(env)));
    if (isExported(env, 'TRACES') || isExported(env, 'METRICS')) {
      const { startOtlp } = await import('./otlp.js');
      telemetry.otlp = startOtlp(env, telemetry.logger, () => telemetry.observed());
    }
    return telemetry;
  }

  watch(runtime: Runtime): void {
    this.runtime = runtime;
    this.watcher = new TeamWatcher(runtime, this.metrics, this.otlp?.tracing);
  }

  committed(report: CommitReport): void {
    this.metrics.committed(report);
  }

  /** Runs one operation. `run` gets the trace context that a chain which it starts belongs to. */
  async request<T>(
    operation: OperationName,
    traceparent: string | undefined,
    run: (traceparent: string | undefined) => Promise<T>,
  ): Promise<T> {
    // A name from plain JavaScript may be anything, and must not become a label.
    if (!Object.hasOwn(operations, operation)) return run(traceparent);
    const { metrics, logger } = this;
    const began = performance.now();
    const caller = parseTraceparent(traceparent);
    const span = this.otlp?.tracing?.request(operation, isChange(operations[operation]), caller);
    let code = 'ok';
    try {
      return await run(span?.traceparent ?? traceparent);
    } catch (error) {
      code = error instanceof Refusal ? error.code : 'internal';
      throw error;
    } finally {
      const took = performance.now() - began;
      metrics.requests.add(1, code, operation);
      metrics.requestTime.record(took / 1000, operation);
      span?.end(code, FAULTS.has(code));
      // In an outage every request is `unavailable`, and the cause has a line of its own.
      const level = code === 'internal' || code === 'damaged' ? 'warn' : 'debug';
      if (logger.isLevelEnabled(level)) {
        logger[level]({ ...logFields(span?.ids ?? caller), operation, code, ms: Math.round(took) }, 'A request ended.');
      }
    }
  }

  /** The metrics in Prometheus's text format. */
  async scrape(): Promise<string> {
    const { prometheusText } = await import('./metric-data.js');
    return prometheusText(await this.observed());
  }

  async close(): Promise<void> {
    await this.watcher?.settled();
    await this.otlp?.close();
  }

  private async observed(): Promise<Metrics> {
    if (this.runtime) await this.metrics.observe(this.runtime);
    return this.metrics;
  }
}
