apiVersion: apps/v1
kind: Deployment
metadata:
  name: muster
spec:
  template:
    spec:
      containers:
        - name: muster
          env:
            - { name: OTEL_EXPORTER_OTLP_ENDPOINT, value: 'http://muster-collector:4318' }
            - { name: OTEL_METRIC_EXPORT_INTERVAL, value: '15000' }
