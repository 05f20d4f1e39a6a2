import { isExported } from './settings.js';

const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector:4318' };

it.each([
  [{}, false, false],
  [{ OTEL_SERVICE_NAME: 'desk', OTEL_TRACES_SAMPLER: 'always_on', OTEL_EXPORTER_OTLP_ENDPOINT: ' ' }, false, false],
  [ENDPOINT, true, true],
  [{ ...ENDPOINT, OTEL_METRICS_EXPORTER: 'none' }, true, false],
  [{ ...ENDPOINT, OTEL_SDK_DISABLED: 'TRUE' }, false, false],
  [{ OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: 'https://collector/v1/metrics' }, false, true],
  [{ OTEL_TRACES_EXPORTER: 'otlp' }, true, false],
])('with %j, sends traces: %s, and metrics: %s', (env, traces, metrics) => {
  expect([isExported(env, 'TRACES'), isExported(env, 'METRICS')]).toEqual([traces, metrics]);
});

it.each([
  [{ OTEL_TRACES_EXPORTER: 'zipkin' }, 'must be otlp or none'],
  [{ ...ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 'usually 4318'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector:4318' }, 'must be a URL'],
])('refuses %j', (env, advice) => {
  expect(() => isExported(env, 'TRACES')).toThrow(advice);
});
