import type { FastifyInstance } from 'fastify';
import type { Muster } from '#lib/service';
import { whenGone } from '../http/routes.js';
import { credentialsFrom } from '../transport.js';

export function addMcpRoutes(fastify: FastifyInstance, muster: Muster): void {
  fastify.route({
    method: ['POST', 'GET', 'DELETE'],
    url: '/mcp',
    async handler(request, reply) {
      const { token, traceparent, signal } = credentialsFrom(
        (name) => request.headers[name]?.toString(),
        whenGone(reply),
      );
      const principal = await muster.parts.tokens.authenticate(token);
      const { serveMcp } = await import('./server.js');
      await serveMcp({ muster, principal, credentials: { token, traceparent, signal } }, request, reply);
    },
  });
}
