import type { StoreKind } from '../muster/database.js';
import type { Transport } from '../muster/transports.js';
import type { Driver } from '../workload.js';

export interface System extends Driver, AsyncDisposable {
  /** Read back from the store, once, at the end. `bytes` is what the store has grown by. */
  stored(): Promise<{ turns: number; bytes: number }>;
}

interface Entry {
  title: string;
  kind: 'in process' | 'served' | 'limit' | 'peer';
  /** It would call out to the internet, so it is run where it cannot. */
  offline?: boolean;
  /** Starts the system on a new database. It is imported late, so that a run loads no other system's code. */
  open(): Promise<System>;
}

function served(title: string, store: StoreKind, transport: Transport): Entry {
  return { title, kind: 'served', open: async () => (await import('./muster.js')).served(store, transport) };
}

const systems = {
  'muster-embedded': {
    title: 'Muster, embedded',
    kind: 'in process',
    open: async () => (await import('./muster.js')).inProcess('embedded'),
  },
  'muster-postgres': {
    title: 'Muster, Postgres',
    kind: 'in process',
    open: async () => (await import('./muster.js')).inProcess('postgres'),
  },
  'muster-embedded-http': served('Muster, embedded, over HTTP', 'embedded', 'http'),
  'muster-embedded-grpc': served('Muster, embedded, over gRPC', 'embedded', 'grpc'),
  'muster-embedded-nats': served('Muster, embedded, over NATS', 'embedded', 'nats'),
  'muster-postgres-http': served('Muster, Postgres, over HTTP', 'postgres', 'http'),
  'muster-postgres-grpc': served('Muster, Postgres, over gRPC', 'postgres', 'grpc'),
  'muster-postgres-nats': served('Muster, Postgres, over NATS', 'postgres', 'nats'),
  'limit-embedded': {
    title: 'Limit: bare appends, embedded',
    kind: 'limit',
    open: async () => (await import('./appends.js')).open('embedded'),
  },
  'limit-postgres': {
    title: 'Limit: bare appends, Postgres',
    kind: 'limit',
    open: async () => (await import('./appends.js')).open('postgres'),
  },
  dbos: { title: 'DBOS', kind: 'peer', open: async () => (await import('./dbos.js')).open() },
  langgraph: { title: 'LangGraph JS', kind: 'peer', open: async () => (await import('./langgraph.js')).open() },
  // Its server asks GitHub for the latest release when it starts, even with telemetry off.
  'restate-default': {
    title: 'Restate, its default 24 partitions',
    kind: 'peer',
    offline: true,
    open: async () => (await import('./restate.js')).open(24),
  },
  restate: {
    title: 'Restate, one partition',
    kind: 'peer',
    offline: true,
    open: async () => (await import('./restate.js')).open(1),
  },
} satisfies Record<string, Entry>;

export type SystemName = keyof typeof systems;

export const SYSTEMS: Record<SystemName, Entry> = systems;

export const SYSTEM_NAMES = Object.keys(SYSTEMS) as SystemName[];
