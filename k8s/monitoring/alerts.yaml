# A Prometheus rule file, for one installation. For the Prometheus Operator, put `groups` in a PrometheusRule's spec.
groups:
  - name: muster-runtime
    rules:
      - alert: MusterDown
        expr: absent(muster_shards_held)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Muster node reports metrics.
          description: Look at the pods, and at the token that Prometheus scrapes with.
      - alert: MusterShardsWithoutOwner
        expr: sum(muster_shards_held) < 64
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Only {{ $value }} of 64 shards have a node, so some teams stand still.
          description: Nodes hold shards by leases in Postgres. See whether they can reach it.
      - alert: MusterCommitsFailing
        expr: sum by (instance) (rate(muster_commits_total{outcome="failed"}[5m])) > 0
        for: 6m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} keeps failing to write to the log.'
          description: The store is down or full. Changes are refused until it is back.
      - alert: MusterRequestsFailing
        expr: >-
          sum(rate(muster_requests_total{code=~"internal|damaged|unavailable|overloaded"}[5m]))
          / sum(rate(muster_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of requests fail through no fault of the caller.'
          description: The runtime dashboard shows the codes, and the nodes' logs the cause.
      - alert: MusterCommitsSlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(muster_commit_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The slowest commits of {{ $labels.instance }} take {{ $value | humanizeDuration }}.
          description: Every step of every turn waits for a commit. Look at the database's disk.
      - alert: MusterProjectionsBehind
        expr: muster_projection_lag > 50000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The read models of {{ $labels.instance }} lack {{ $value }} events.
          description: Reads of history, usage and approvals wait for them.
      - alert: MusterNodeSaturated
        expr: rate(muster_event_loop_busy_seconds_total[5m]) > 0.9
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The event loop of {{ $labels.instance }} has no time left.
          description: Add nodes. That does not help if a single team makes the load.

  - name: muster-teams
    rules:
      - alert: MusterModelFailing
        expr: >-
          sum by (model) (rate(muster_model_calls_total{outcome=~"retryable|fatal|timeout"}[10m]))
          / sum by (model) (rate(muster_model_calls_total[10m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the calls to {{ $labels.model }} fail.'
          description: The nodes' logs have the provider's answers. A fallback model keeps a team going.
      - alert: MusterTurnsFailing
        expr: sum(rate(muster_turns_total{outcome="failed"}[10m])) / sum(rate(muster_turns_total[10m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of turns fail.'
          description: The log line "A turn failed." names the team and the reason.
      - alert: MusterBudgetSpent
        expr: sum(increase(muster_budget_holds_total[15m])) > 0
        labels: { severity: info }
        annotations:
          summary: A team has run out of its daily tokens.
          description: Its turns wait until the next day, or until its daily_tokens is raised.
      - alert: MusterApprovalWaiting
        expr: max(muster_gates_oldest_seconds) > 86400
        labels: { severity: info }
        annotations:
          summary: An approval has waited for {{ $value | humanizeDuration }}.
          description: It lapses as a denial if nobody decides it.
      - alert: MusterSpendingHigh
        # Set this to what an hour should never cost you.
        expr: sum(increase(muster_cost_usd_total[1h])) > 50
        labels: { severity: warning }
        annotations:
          summary: Models cost {{ $value | humanize }} dollars in the last hour.
          description: The cost dashboard shows which models.
