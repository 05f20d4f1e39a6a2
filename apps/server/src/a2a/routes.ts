import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Muster } from '#lib/service';
import { bearer } from '../http/requests.js';
import { whenGone } from '../http/routes.js';
import type { ExposedAgent } from './exposed-agent.js';

export function addA2aRoutes(fastify: FastifyInstance, muster: Muster): void {
  async function agentFor({ params, headers, host }: FastifyRequest, reply: FastifyReply): Promise<ExposedAgent> {
    const gone = whenGone(reply);
    const { exposure } = params as { exposure: string };
    const { features, cluster, logger } = muster.parts;
    const access = await features.peers.admission.admit(exposure, bearer(headers.authorization), gone);
    const { ExposedAgent } = await import('./exposed-agent.js');
    // The caller's own headers decide only what the caller is told.
    const origin = `${headers['x-forwarded-proto'] === 'https' ? 'https' : 'http'}://${host}`;
    return new ExposedAgent(access, { origin, logger, mayWait: () => cluster.isReady && !gone.aborted });
  }

  fastify.get(
    '/a2a/:exposure/.well-known/agent-card.json',
    async (request, reply) => (await agentFor(request, reply)).card,
  );
  for (const path of ['/a2a/:exposure/', '/a2a/:exposure'])
    fastify.post(path, async (request, reply) =>
      (await agentFor(request, reply)).answer(request.body, request.headers['a2a-version']?.toString()),
    );
}
