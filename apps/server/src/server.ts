import 'reflect-metadata';
import { rmSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { Refusal } from '#lib/rules';
import { Muster, MusterModule } from '#lib/service';
import { ConfigError, configure, type ServerConfig, type ServerSettings } from './config.js';
import { FILES, type ServerNote } from './data-folder.js';
import { AboutController } from './http/about.controller.js';
import { MetricsController } from './http/metrics.controller.js';
import { ProblemFilter, sendProblem } from './http/problems.js';
import { addRoutes } from './http/routes.js';

export interface Server {
  url: string;
  /** `host:port`, if gRPC listens. */
  grpcAddress?: string;
  /** The operator's token. */
  token: string;
  config: ServerConfig;
  muster: Muster;
  /** Lets work in flight finish, then stops. */
  close(): Promise<void>;
}

@Module({ controllers: [AboutController, MetricsController] })
class ServerModule {}

/** Starts a node with all of its transports. */
export async function startServer(settings: ServerSettings = {}): Promise<Server> {
  const config = configure(settings);
  const adapter = new FastifyAdapter({
    bodyLimit: config.bodyLimit,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) =>
      void sendProblem(reply, new Refusal('invalid', error.message)),
  });
  const root = { module: ServerModule, imports: [MusterModule.forRoot(config)] };
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });
  const muster = app.get(Muster);
  const note = config.data && join(config.data, FILES.server);
  const close = async (): Promise<void> => {
    if (note) rmSync(note, { force: true });
    await muster.close();
    await app.close();
  };

  try {
    app.useGlobalFilters(new ProblemFilter(config.bodyLimit));
    await app.init();
    addRoutes(adapter.getInstance(), muster);
    await app.listen(config.port, config.host);
  } catch (error) {
    await close();
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new ConfigError(`${(error as Error).message}. Choose another port, or 0 for any free one.`, { cause: error });
  }
  const url = urlOf(app.getHttpServer().address() as AddressInfo);
  if (note)
    writeFileSync(note, JSON.stringify({ url, token: config.token, pid: process.pid } satisfies ServerNote), {
      mode: 0o600,
    });
  return { url, token: config.token, config, muster, close };
}

function urlOf({ address, port }: AddressInfo): string {
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}
