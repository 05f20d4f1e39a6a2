import type { FastifyInstance } from 'fastify';
import type { Muster } from '#lib/service';

export async function addA2aRoutes(_fastify: FastifyInstance, _muster: Muster): Promise<void> {}
