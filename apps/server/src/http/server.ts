import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { Refusal } from '#lib/rules';
import { MusterModule, type Muster } from '#lib/service';
import type { ServerConfig } from '../config.js';
import { addConsoleRoutes } from '../console/routes.js';
import { addMcpRoutes } from '../mcp/routes.js';
import { addA2aRoutes } from '../a2a/routes.js';
import { addScreenRoutes } from '../screens/routes.js';
import { Traffic } from '../traffic.js';
import { reachable, type Transport } from '../transport.js';
import { AboutController } from './about.controller.js';
import { MetricsController } from './metrics.controller.js';
import { ProblemFilter, sendProblem } from './problems.js';
import { addRoutes } from './routes.js';

/** How long a request may take to arrive. The answer may take longer. */
const UPLOAD_TIME = 120_000;
/** How long a connection that was accepted at the last moment has to begin its request. */
const LAST_CALL = 50;

@Module({ controllers: [AboutController, MetricsController] })
class ServerModule {}

/** The Nest application, with the node open in it. It does not listen yet. */
export function createApplication(config: ServerConfig, traffic: Traffic): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    bodyLimit: config.bodyLimit,
    requestTimeout: UPLOAD_TIME,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) =>
      void sendProblem(reply, new Refusal('invalid', error.message)),
  });
  const root = {
    module: ServerModule,
    imports: [MusterModule.forRoot(config)],
    providers: [{ provide: Traffic, useValue: traffic }],
  };
  return NestFactory.create(root, adapter, { logger: false, abortOnError: false, bodyParser: false });
}

export async function listenHttp(
  app: NestFastifyApplication,
  muster: Muster,
  config: ServerConfig,
  traffic: Traffic,
): Promise<Transport & { url: string }> {
  const fastify: FastifyInstance = app.getHttpAdapter().getInstance();
  fastify.addHook('onRequest', (_, reply, next) => {
    reply.raw.once('close', traffic.begin());
    next();
  });
  fastify.addHook('onSend', (_, reply, body, next) => {
    // The client then makes its next request on a new connection, and not on one that is about to be cut.
    if (traffic.isLeaving) reply.header('connection', 'close');
    next(null, body);
  });
  app.useGlobalFilters(new ProblemFilter(config.bodyLimit));
  await app.init();
  addRoutes(fastify, muster);
  await addConsoleRoutes(fastify);
  addMcpRoutes(fastify, muster);
  addA2aRoutes(fastify, muster);
  addScreenRoutes(fastify, muster);
  await app.listen(config.port, config.host);

  const { server } = fastify;
  const { address, port } = server.address() as AddressInfo;
  return {
    url: `http://${reachable(address, port)}`,
    async stop() {
      await delay(LAST_CALL);
      await Promise.race([new Promise((closed) => server.close(closed)), delay(LAST_CALL)]);
    },
    close: () => Promise.resolve(server.closeAllConnections()),
  };
}
