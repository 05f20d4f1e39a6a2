#!/bin/sh
# Writes new keys and passwords for the trial overlay or compose.yaml, to a file that does not exist yet.
set -eu
file=${1:?Name the file to write, such as .env}

# It begins with a letter, because NATS reads a value that begins with a digit as a number.
random() { printf 'k%s' "$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; }
postgres=$(random)
nats=$(random)

umask 077
set -C
cat >"$file" <<END
MUSTER_SECRET=$(random)
MUSTER_TOKEN=mst_$(random)
MUSTER_DATABASE_URL=postgres://muster:$postgres@postgres:5432/muster
MUSTER_NATS_URL=nats://muster:$nats@nats:4222
POSTGRES_PASSWORD=$postgres
NATS_MUSTER_PASSWORD=$nats
NATS_APP_PASSWORD=$(random)
NATS_WORKER_PASSWORD=$(random)
END
