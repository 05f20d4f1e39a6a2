apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: muster
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: muster }
  minReplicas: 3
  maxReplicas: 8
  metrics:
    # A node's work is on one thread, so the target is a share of one core, whatever the pod requests.
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 600m }
  behavior:
    # Each change moves shards, so it shrinks one node at a time.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - { type: Pods, value: 1, periodSeconds: 120 }
