import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import type { Muster } from '#lib/service';
import { bearer } from '../http/requests.js';

const PATH = /^\/v1\/teams\/([^/]+)\/agents\/([^/]+)\/screen\/vnc$/;

/** A page cannot set a WebSocket's headers, and an address ends up in logs, so it offers its token as a protocol. */
function tokenOf({ headers }: IncomingMessage): string | undefined {
  const [, offered] = /(?:^|,) *bearer\.([\da-f]+)/.exec(headers['sec-websocket-protocol'] ?? '') ?? [];
  return bearer(headers.authorization) ?? (offered && Buffer.from(offered, 'hex').toString());
}

/** Node gives this listener every offer of an upgrade, such as Java's of HTTP/2. Those go back as plain requests. */
function decline(server: Server, request: IncomingMessage, socket: Duplex, rest: Buffer): void {
  const headers = Object.entries(request.headersDistinct).flatMap(([name, values = []]) =>
    name === 'upgrade' ? [] : values.map((value) => `${name}: ${value}\r\n`),
  );
  const head = `${request.method} ${request.url} HTTP/${request.httpVersion}\r\n${headers.join('')}\r\n`;
  socket.unshift(Buffer.concat([Buffer.from(head, 'latin1'), rest]));
  server.emit('connection', socket);
}

/** Serves each screen's VNC connection as a WebSocket. */
export function addScreenRoutes(fastify: FastifyInstance, muster: Muster): void {
  const { server } = fastify;
  const sockets = new Set<Duplex>();
  server.on('upgrade', (request: IncomingMessage, socket: Duplex, rest: Buffer) => {
    const [, team, agent] = PATH.exec(request.url ?? '') ?? [];
    if (!team || !agent) return decline(server, request, socket, rest);
    sockets.add(socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket)));
    import('./viewing.js')
      .then(({ view }) => {
        const screen = { team: decodeURIComponent(team), agent: decodeURIComponent(agent) };
        return view(muster, screen, tokenOf(request), [request, socket, rest]);
      })
      .catch(() => socket.destroy());
  });
  fastify.addHook('preClose', (done) => {
    for (const socket of sockets) socket.destroy();
    done();
  });
}
