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
patches:
  # The feed carries no token, so it is on only where NATS has permissions like those in nats.conf.
  - target: { kind: Deployment, name: muster }
    patch: |-
      - { op: add, path: /spec/template/spec/containers/0/env/-, value: { name: MUSTER_NATS_FEED, value: 'true' } }
