import { randomUUID } from 'node:crypto';
import { ExportResultCode, getNumberFromEnv, type ExportResult } from '@opentelemetry/core';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-proto';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { metrics, resources, tracing as traces } from '@opentelemetry/sdk-node';
import type { Logger } from 'pino';
import type { Environment } from '#lib/settings';
import { metricData } from './metric-data.js';
import type { Metrics } from './metrics.js';
import { capturesContent, isExported, withEnvironment } from './settings.js';
import { Tracing } from './tracing.js';

export interface Otlp {
  tracing: Tracing | undefined;
  /** Sends what is left. */
  close(): Promise<unknown>;
}

interface Exporter<Items> {
  export(items: Items, done: (result: ExportResult) => void): void;
}

/**
 * Puts the SDK together from its parts. `NodeSDK` would register itself as the global provider, propagator and context
 * manager, which belong to the application that Muster runs in.
 */
export function startOtlp(env: Environment, logger: Logger, observed: () => Promise<Metrics>): Otlp {
  return withEnvironment(env, () => {
    const own = { 'service.name': 'muster', 'service.instance.id': env.MUSTER_NODE || randomUUID() };
    const resource = resources
      .defaultResource()
      .merge(resources.resourceFromAttributes(own))
      .merge(resources.detectResources({ detectors: [resources.envDetector] }));

    let tracing: Tracing | undefined;
    if (isExported(env, 'TRACES')) {
      const processor = new traces.BatchSpanProcessor(loggingFailures(new OTLPTraceExporter(), 'traces', logger));
      tracing = new Tracing(resource, processor, capturesContent(env));
    }

    let meters: metrics.MeterProvider | undefined;
    if (isExported(env, 'METRICS')) {
      const interval = getNumberFromEnv('OTEL_METRIC_EXPORT_INTERVAL') ?? 60_000;
      const reader = new metrics.PeriodicExportingMetricReader({
        exporter: loggingFailures(new OTLPMetricExporter(), 'metrics', logger),
        exportIntervalMillis: interval,
        exportTimeoutMillis: Math.min(interval, getNumberFromEnv('OTEL_METRIC_EXPORT_TIMEOUT') ?? 30_000),
        metricProducers: [
          { collect: async () => ({ resourceMetrics: metricData(await observed(), resource), errors: [] }) },
        ],
      });
      meters = new metrics.MeterProvider({ resource, readers: [reader] });
    }
    // A last export that fails has been logged, and must not keep the store from closing.
    return { tracing, close: () => Promise.allSettled([tracing?.close(), meters?.shutdown()]) };
  });
}

/** The SDK tells only its global logger that an export failed. This tells the node's, once for each outage. */
function loggingFailures<Items, Given>(exporter: Given & Exporter<Items>, signal: string, logger: Logger): Given {
  const send = exporter.export.bind(exporter);
  let failing = false;
  exporter.export = (items, done) =>
    send(items, (result) => {
      const failed = result.code !== ExportResultCode.SUCCESS;
      if (failed && !failing) logger.warn({ err: result.error }, `Could not send ${signal} to the OTLP endpoint.`);
      if (failing && !failed) logger.info(`Sending ${signal} works again.`);
      failing = failed;
      done(result);
    });
  return exporter;
}
