# Two nodes with Postgres and NATS, for trying a cluster on one machine:
#   sh k8s/trial/make-secrets.sh .env && docker compose up --build
name: muster

x-environment: &environment
  MUSTER_SECRET: '${MUSTER_SECRET:?run sh k8s/trial/make-secrets.sh .env}'
  MUSTER_TOKEN: ${MUSTER_TOKEN:?}
  MUSTER_DATABASE_URL: ${MUSTER_DATABASE_URL:?}
  MUSTER_NATS_URL: ${MUSTER_NATS_URL:?}
  MUSTER_GRPC_PORT: '7701'
  MUSTER_NATS_FEED: 'true'
  MUSTER_WORKSPACES: /data/workspaces
  # Passed on from .env or the shell, where they are set.
  MUSTER_MODEL:
  ANTHROPIC_API_KEY:
  OPENAI_API_KEY:
  GEMINI_API_KEY:
  OTEL_EXPORTER_OTLP_ENDPOINT:

x-node: &node
  build: .
  read_only: true
  tmpfs: [/tmp]
  volumes: ['workspaces:/data']
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  restart: unless-stopped
  # Longer than the 25 s for which a node waits for model calls in flight.
  stop_grace_period: 40s
  depends_on:
    postgres: { condition: service_healthy }
    nats: { condition: service_started }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:7700/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
    interval: 10s

services:
  muster-1:
    <<: *node
    environment: { <<: *environment, MUSTER_NODE: muster-1 }
    ports: ['127.0.0.1:7700:7700', '127.0.0.1:7701:7701']

  muster-2:
    <<: *node
    environment: { <<: *environment, MUSTER_NODE: muster-2 }
    ports: ['127.0.0.1:7710:7700', '127.0.0.1:7711:7701']

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: muster
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, since the server that runs while the image sets itself up listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, muster]
      interval: 2s
      retries: 30

  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    command: [--config, /etc/nats/muster.conf]
    environment:
      NATS_MUSTER_PASSWORD: ${NATS_MUSTER_PASSWORD:?}
      NATS_APP_PASSWORD: ${NATS_APP_PASSWORD:?}
      NATS_WORKER_PASSWORD: ${NATS_WORKER_PASSWORD:?}
    volumes: ['./k8s/trial/nats.conf:/etc/nats/muster.conf:ro']
    ports: ['127.0.0.1:4222:4222']

volumes:
  postgres:
  workspaces:
