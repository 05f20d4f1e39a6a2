import type { McpConnection, McpEndpoint } from './connection.js';
import { ServerFault, SessionLost } from './faults.js';

interface Entry {
  connection: McpConnection;
  users: number;
  idle?: NodeJS.Timeout;
}

/** The MCP servers that a node is connected to. One starts when it is needed, and stops when it has been idle. */
export class McpPool {
  /** Least recently used first. */
  private readonly entries = new Map<string, Entry>();
  private readonly stopping = new Set<Promise<void>>();
  private closed = false;

  constructor(private readonly limits: { idle: number; most: number }) {}

  /** `work` runs a second time if the first met a session that was gone, in which case it had no effect. */
  async use<T>(key: string, endpoint: McpEndpoint, work: (connection: McpConnection) => Promise<T>): Promise<T> {
    return this.borrow(key, endpoint, work).catch((error: unknown) => {
      if (error instanceof SessionLost) return this.borrow(key, endpoint, work);
      throw error;
    });
  }

  /** Stops the servers whose key passes the test. */
  stop(test: (key: string) => boolean): void {
    for (const [key, { connection }] of this.entries) if (test(key)) void connection.close();
  }

  async close(): Promise<void> {
    this.closed = true;
    this.stop(() => true);
    await Promise.all(this.stopping);
  }

  private async borrow<T>(
    key: string,
    endpoint: McpEndpoint,
    work: (connection: McpConnection) => Promise<T>,
  ): Promise<T> {
    const { McpConnection } = await import('./connection.js');
    const entry = this.entries.get(key) ?? this.admit(key, () => new McpConnection(endpoint));
    this.entries.delete(key);
    this.entries.set(key, entry);
    clearTimeout(entry.idle);
    entry.users++;
    try {
      return await work(entry.connection);
    } finally {
      if (--entry.users === 0) entry.idle = setTimeout(() => void entry.connection.close(), this.limits.idle).unref();
    }
  }

  private admit(key: string, open: () => McpConnection): Entry {
    const { most } = this.limits;
    if (this.closed) throw new ServerFault('Muster is shutting down.');
    if (this.entries.size >= most) {
      const spare = [...this.entries.values()].find(({ users }) => users === 0);
      if (!spare) throw new ServerFault(`This node has ${most} MCP servers at work, which is MUSTER_MAX_MCP_SERVERS.`);
      void spare.connection.close();
    }
    const connection = open();
    connection.ended.addEventListener('abort', () => {
      this.entries.delete(key);
      const stopped = connection.close().then(() => void this.stopping.delete(stopped));
      this.stopping.add(stopped);
    });
    return { connection, users: 0 };
  }
}
