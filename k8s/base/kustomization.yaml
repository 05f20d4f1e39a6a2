# Muster's nodes. They need a Secret named muster, a Postgres and a NATS server: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - autoscaler.yaml
  - network-policy.yaml
labels:
  - pairs: { app.kubernetes.io/name: muster }
images:
  - { name: muster, newTag: 0.1.0 }
