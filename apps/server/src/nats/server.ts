import { setTimeout as delay } from 'node:timers/promises';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { parcelsCollected } from '#lib/nats';
import { Muster } from '#lib/service';
import { SettingError } from '#lib/settings';
import type { ServerConfig } from '../config.js';
import type { Traffic } from '../traffic.js';
import type { Transport } from '../transport.js';
import { publishFeed } from './feed.js';
import { OperationsController } from './operations.controller.js';
import { PlainJsonServer } from './plain-json.js';

/** How long each last step may take. With NATS down, neither would ever end. */
const PATIENCE = 1000;

@Module({ controllers: [OperationsController] })
class NatsModule {}

function briefly(step: Promise<unknown>): Promise<unknown> {
  return Promise.race([step.catch(() => undefined), delay(PATIENCE, undefined, { ref: false })]);
}

export async function listenNats(
  url: string,
  muster: Muster,
  config: ServerConfig,
  traffic: Traffic,
): Promise<Transport> {
  const providers = [{ provide: Muster, useValue: muster }];
  const strategy = new PlainJsonServer(url, config.bodyLimit, traffic, muster.parts.logger);
  const service = await NestFactory.createMicroservice(
    { module: NatsModule, providers },
    { strategy, logger: false, abortOnError: false },
  );
  try {
    await service.listen();
    await strategy.connection.flush();
  } catch (cause) {
    await service.close();
    throw new SettingError(`Cannot connect to NATS: ${(cause as Error).message}. Check MUSTER_NATS_URL.`, { cause });
  }
  const { connection } = strategy;
  const endFeed = config.natsFeed ? publishFeed(connection, muster) : undefined;
  return {
    stop: async () => void (await briefly(strategy.leave())),
    async close() {
      endFeed?.();
      await briefly(parcelsCollected(connection).then(() => connection.flush()));
      await service.close();
    },
  };
}
