import { ValueType } from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import { PrometheusSerializer } from '@opentelemetry/exporter-prometheus';
import { emptyResource, type Resource } from '@opentelemetry/resources';
import {
  AggregationTemporality,
  DataPointType,
  type DataPoint,
  type MetricData,
  type ResourceMetrics,
} from '@opentelemetry/sdk-metrics';
import { Histogram, type Description } from './instruments.js';
import type { Metrics } from './metrics.js';

const SUFFIXES = { s: '_seconds', By: '_bytes' };

/** The metrics in OpenTelemetry's data model, as totals since the node started. */
export function metricData(
  metrics: Metrics,
  resource: Resource,
  nameOf = ({ name }: Description): string => name,
): ResourceMetrics {
  const times = { startTime: millisToHrTime(metrics.since), endTime: millisToHrTime(Date.now()) };
  const measured = metrics.all.filter(({ series }) => series.size > 0);
  const data = measured.map((instrument): MetricData => {
    const { help, unit = '', labels: names = [] } = instrument.description;
    const point = <Value>(labels: string[], value: Value): DataPoint<Value> => ({
      ...times,
      attributes: Object.fromEntries(names.map((name, index) => [name, labels[index]])),
      value,
    });
    const common = {
      descriptor: { name: nameOf(instrument.description), description: help, unit, valueType: ValueType.DOUBLE },
      aggregationTemporality: AggregationTemporality.CUMULATIVE,
    };
    if (instrument instanceof Histogram) {
      const dataPoints = [...instrument.series.values()].map(({ labels, value: { counts, sum } }) =>
        point(labels, {
          buckets: { boundaries: instrument.boundaries, counts: [...counts] },
          count: counts.reduce((total, count) => total + count),
          sum,
        }),
      );
      return { ...common, dataPointType: DataPointType.HISTOGRAM, dataPoints };
    }
    const dataPoints = [...instrument.series.values()].map(({ labels, value }) => point(labels, value));
    return instrument.kind === 'gauge'
      ? { ...common, dataPointType: DataPointType.GAUGE, dataPoints }
      : { ...common, dataPointType: DataPointType.SUM, isMonotonic: true, dataPoints };
  });
  return { resource, scopeMetrics: [{ scope: { name: 'muster' }, metrics: data }] };
}

/** Units become suffixes, as they do when Prometheus takes OTLP, so that one dashboard fits both ways in. */
export function prometheusText(metrics: Metrics): string {
  const data = metricData(metrics, emptyResource(), ({ name, unit }) => name + (unit ? SUFFIXES[unit] : ''));
  const [withoutTargetInfo, withoutScopeInfo] = [true, true];
  return new PrometheusSerializer('', false, undefined, withoutTargetInfo, withoutScopeInfo).serialize(data);
}
