import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { AddressRefused, type AddressGuard } from '#lib/network';
import { isAllowed } from './hosts.js';

const MOST_CONNECTIONS = 256;
const MOST_NOTED = 20;

/** One command's only way out: an HTTP proxy that connects to its hosts and to no other. */
export class HostProxy {
  readonly refused = new Set<string>();
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ requestTimeout: 0 });

  constructor(
    private readonly hosts: string[],
    private readonly guard: AddressGuard | undefined,
  ) {
    this.server.maxConnections = MOST_CONNECTIONS;
    this.server.on('connection', (socket) => this.track(socket));
    this.server.on('request', (asked, answer) => void this.forward(asked, answer));
    this.server.on('connect', (asked, client, head) => void this.tunnel(asked, client, head));
  }

  /** Listens on the socket or else on loopback, and says where. */
  async listen(path: string | undefined): Promise<string | number> {
    await once(this.server.listen(path ? { path } : { host: '127.0.0.1', port: 0 }), 'listening');
    return path ?? (this.server.address() as AddressInfo).port;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('close', () => this.sockets.delete(socket)).on('error', () => socket.destroy());
  }

  private async dial({ hostname, port: given }: URL): Promise<Socket> {
    const port = Number(given || 80);
    try {
      if (!isAllowed(this.hosts, hostname, port)) throw new HostRefused(`${hostname}:${port} is not an allowed host.`);
      const refusal = this.guard?.refusalOf(hostname);
      if (refusal) throw refusal;
      const host = hostname.replace(/^\[|\]$/g, '');
      const socket = this.track(connect({ host, port, lookup: this.guard?.lookup, allowHalfOpen: true }));
      await once(socket, 'connect');
      return socket;
    } catch (error) {
      if (isRefusal(error) && this.refused.size < MOST_NOTED) this.refused.add(`${hostname}:${port}`);
      throw error;
    }
  }

  private async tunnel(asked: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    try {
      const far = await this.dial(new URL(`http://${asked.url}`));
      client.write('HTTP/1.1 200 Connected\r\n\r\n');
      far.write(head);
      pipeline(client, far, client, () => far.destroy());
    } catch (error) {
      client.end(`HTTP/1.1 ${statusOf(error)} Not connected\r\nConnection: close\r\n\r\n${(error as Error).message}\n`);
    }
  }

  private async forward(asked: IncomingMessage, answer: ServerResponse): Promise<void> {
    try {
      const url = new URL(asked.url ?? '');
      if (url.protocol !== 'http:') throw new Error('Ask for anything but plain HTTP with CONNECT.');
      const far = await this.dial(url);
      answer.on('close', () => far.destroy());
      const headers = { ...asked.headers, host: url.host, connection: 'close' };
      const path = url.pathname + url.search;
      const onward = request({ createConnection: () => far, method: asked.method, path, headers });
      pipeline(asked, onward, () => undefined);
      const [reply] = (await once(onward, 'response')) as [IncomingMessage];
      pipeline(reply, answer.writeHead(reply.statusCode ?? 502, reply.rawHeaders), () => undefined);
    } catch (error) {
      answer.writeHead(statusOf(error)).end(`${(error as Error).message}\n`);
    }
  }
}

class HostRefused extends Error {}

function isRefusal(error: unknown): boolean {
  return error instanceof HostRefused || error instanceof AddressRefused;
}

function statusOf(error: unknown): number {
  return isRefusal(error) ? 403 : 502;
}
