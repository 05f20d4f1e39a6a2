import type { FastifyInstance } from 'fastify';
import type { Muster } from '#lib/service';

export async function addConsoleRoutes(_fastify: FastifyInstance, _muster: Muster): Promise<void> {}
