# Muster with one Postgres and one NATS server, for trying it. Neither has a replica, a backup or TLS.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: muster
resources:
  - namespace.yaml
  - ../base
  - postgres.yaml
  - nats.yaml
configMapGenerator:
  - { name: nats, files: [nats.conf] }
