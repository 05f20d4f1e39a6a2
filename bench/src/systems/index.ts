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
  'muster-embedded-http': {
    title: 'Muster, embedded, over HTTP',
    kind: 'served',
    open: async () => (await import('./muster.js')).served('embedded', 'http'),
  },
  'muster-embedded-grpc': {
    title: 'Muster, embedded, over gRPC',
    kind: 'served',
    open: async () => (await import('./muster.js')).served('embedded', 'grpc'),
  },
  'muster-embedded-nats': {
    title: 'Muster, embedded, over NATS',
    kind: 'served',
    open: async () => (await import('./muster.js')).served('embedded', 'nats'),
  },
  'muster-postgres-http': {
    title: 'Muster, Postgres, over HTTP',
    kind: 'served',
    open: async () => (await import('./muster.js')).served('postgres', 'http'),
  },
  'muster-postgres-grpc': {
    title: 'Muster, Postgres, over gRPC',
    kind: 'served',
    open: async () => (await import('./muster.js')).served('postgres', 'grpc'),
  },
  'muster-postgres-nats': {
    title: 'Muster, Postgres, over NATS',
    kind: 'served',
    open: async () => (await import('./muster.js')).served('postgres', 'nats'),
  },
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
