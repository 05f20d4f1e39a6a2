apiVersion: apps/v1
kind: Deployment
metadata:
  name: muster-collector
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: muster-collector }
  template:
    metadata:
      labels: { app.kubernetes.io/name: muster-collector }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: collector
          image: otel/opentelemetry-collector-contrib:0.120.0
          args: [--config, /etc/collector/collector-config.yaml]
          env:
            # Where your trace store takes OTLP over HTTP.
            - { name: TRACES_ENDPOINT, value: 'http://tempo.monitoring.svc:4318' }
          ports:
            - { name: otlp, containerPort: 4318 }
            - { name: metrics, containerPort: 8889 }
          readinessProbe:
            httpGet: { path: /, port: 13133 }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/collector }
      volumes:
        - { name: config, configMap: { name: muster-collector } }
---
apiVersion: v1
kind: Service
metadata:
  name: muster-collector
spec:
  selector: { app.kubernetes.io/name: muster-collector }
  ports:
    - { name: otlp, port: 4318, targetPort: otlp }
    - { name: metrics, port: 8889, targetPort: metrics }
---
# The collector asks for no token, so this is all that guards the metrics here.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: muster-collector
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: muster-collector }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: muster }
      ports: [{ port: otlp }]
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: metrics }]
