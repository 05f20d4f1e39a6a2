# Add it to an overlay under `components`. It points the nodes at a collector, and ships the dashboards and alerts.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - collector.yaml
configMapGenerator:
  - { name: muster-collector, files: [collector-config.yaml] }
  - name: muster-alerts
    files: [alerts.yaml]
    options: { disableNameSuffixHash: true }
  - name: muster-dashboards
    files:
      - muster-teams.json=dashboards/teams.json
      - muster-cost.json=dashboards/cost.json
      - muster-runtime.json=dashboards/runtime.json
    options:
      disableNameSuffixHash: true
      # The label that the sidecar of Grafana's Helm chart looks for.
      labels: { grafana_dashboard: '1' }
patches:
  - path: send-telemetry.yaml
