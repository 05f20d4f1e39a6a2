import type { FastifyInstance } from 'fastify';
import type { Muster } from '#lib/service';

export async function addMcpRoutes(_fastify: FastifyInstance, _muster: Muster): Promise<void> {}
