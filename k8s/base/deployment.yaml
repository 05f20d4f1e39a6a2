apiVersion: apps/v1
kind: Deployment
metadata:
  name: muster
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: { app.kubernetes.io/name: muster }
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  minReadySeconds: 5
  template:
    metadata:
      labels: { app.kubernetes.io/name: muster }
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service sets MUSTER_PORT to a tcp:// URL.
      enableServiceLinks: false
      # The pause before SIGTERM, MUSTER_GRACE_SECONDS, and time to store and send what is left.
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: muster }
      containers:
        - name: muster
          image: muster
          args: [serve]
          ports:
            - { name: http, containerPort: 7700 }
            - { name: grpc, containerPort: 7701 }
          env:
            - { name: MUSTER_HOST, value: 0.0.0.0 }
            - { name: MUSTER_GRPC_PORT, value: '7701' }
            - { name: MUSTER_GRACE_SECONDS, value: '25' }
            - name: MUSTER_NODE
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            # One by one, so that a pod does not start without one and serve from a store of its own.
            - name: MUSTER_DATABASE_URL
              valueFrom: { secretKeyRef: { name: muster, key: MUSTER_DATABASE_URL } }
            - name: MUSTER_NATS_URL
              valueFrom: { secretKeyRef: { name: muster, key: MUSTER_NATS_URL } }
            - name: MUSTER_SECRET
              valueFrom: { secretKeyRef: { name: muster, key: MUSTER_SECRET } }
            - name: MUSTER_TOKEN
              valueFrom: { secretKeyRef: { name: muster, key: MUSTER_TOKEN } }
          envFrom:
            - secretRef: { name: muster-providers, optional: true }
          # A node listens once the migrations have run, which may be another pod's to finish.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          # This one does not look at Postgres or NATS: a restart would not bring them back.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 3
            timeoutSeconds: 2
          lifecycle:
            # Requests keep coming until every proxy has heard that the pod is going.
            preStop:
              sleep: { seconds: 5 }
          # No limit on CPU: a throttled node would be late with its leases.
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: { sizeLimit: 1Gi } }
