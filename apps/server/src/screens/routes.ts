import type { FastifyInstance } from 'fastify';
import type { Muster } from '#lib/service';

export async function addScreenRoutes(_fastify: FastifyInstance, _muster: Muster): Promise<void> {}
