apiVersion: apps/v1
kind: Deployment
metadata:
  name: nats
spec:
  # Two servers that are not clustered would split the nodes between them.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: nats }
  template:
    metadata:
      labels: { app.kubernetes.io/name: nats }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: nats
          image: nats:2.11-alpine
          args: [--config, /etc/muster/nats.conf]
          ports:
            - { name: nats, containerPort: 4222 }
          env:
            - name: NATS_MUSTER_PASSWORD
              valueFrom: { secretKeyRef: { name: muster, key: NATS_MUSTER_PASSWORD } }
            - name: NATS_APP_PASSWORD
              valueFrom: { secretKeyRef: { name: muster, key: NATS_APP_PASSWORD } }
            - name: NATS_WORKER_PASSWORD
              valueFrom: { secretKeyRef: { name: muster, key: NATS_WORKER_PASSWORD } }
          readinessProbe:
            tcpSocket: { port: nats }
            periodSeconds: 2
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 512Mi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/muster }
      volumes:
        - { name: config, configMap: { name: nats } }
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: { app.kubernetes.io/name: nats }
  ports:
    - { name: nats, port: 4222, targetPort: nats }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: nats }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: muster }
        - podSelector:
            matchLabels: { muster-client: 'true' }
        - namespaceSelector:
            matchLabels: { muster-client: 'true' }
      ports: [{ port: nats }]
