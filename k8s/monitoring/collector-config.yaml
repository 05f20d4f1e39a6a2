receivers:
  otlp:
    protocols:
      http: { endpoint: '0.0.0.0:4318' }

processors:
  memory_limiter: { check_interval: 1s, limit_percentage: 80, spike_limit_percentage: 20 }
  batch: {}

exporters:
  otlphttp:
    endpoint: ${env:TRACES_ENDPOINT}
  prometheus:
    endpoint: 0.0.0.0:8889
    # Three exports. With the usual five minutes, a node that has gone would still seem to hold its shards.
    metric_expiration: 45s

extensions:
  health_check: { endpoint: '0.0.0.0:13133' }

service:
  extensions: [health_check]
  pipelines:
    traces: { receivers: [otlp], processors: [memory_limiter, batch], exporters: [otlphttp] }
    metrics: { receivers: [otlp], processors: [memory_limiter, batch], exporters: [prometheus] }
