import { join } from 'node:path';
import { Inject, Injectable, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { pino } from 'pino';
import { Muster, MusterModule } from '../apps/server/src/index.js';
import { auditStore } from './harness/audit.js';
import { atEnd, scratchFolder } from './harness/cleanup.js';
import { call, mockModel } from './harness/mock-model.js';

@Injectable()
class Orders {
  looked = [];
}

@Module({ providers: [Orders], exports: [Orders] })
class OrdersModule {}

@Injectable()
class Support {
  constructor(@Inject(Muster) readonly muster) {}
}

async function application(file, name = 'order_status') {
  const { provider, requests } = mockModel(({ step }) => (step === 0 ? [call(name, { order: 'A-17' })] : 'Shipped.'));
  const useFactory = (orders) => ({
    store: { file },
    secret: 'a secret of some length',
    token: 'the token',
    env: {},
    logger: pino({ level: 'silent' }),
    providers: { mock: provider },
    tools: [
      {
        name,
        description: 'Looks up an order.',
        parameters: { type: 'object', properties: { order: { type: 'string' } } },
        run: ({ order }, { agent, metadata }) => (orders.looked.push({ order, agent, metadata }), 'left the depot'),
      },
    ],
  });
  const imports = [MusterModule.forRootAsync({ imports: [OrdersModule], inject: [Orders], useFactory })];
  @Module({ imports, providers: [Support] })
  class App {}
  const app = await NestFactory.createApplicationContext(App, { logger: false, abortOnError: false });
  atEnd(() => app.close());
  return { app, muster: app.get(Support).muster, requests };
}

it("gives an agent a tool that calls the application's own service, and closes with the application", async () => {
  const file = join(scratchFolder(), 'muster.db');
  const { app, muster, requests } = await application(file);
  await muster.call('team.apply', {
    name: 'shop',
    model: 'mock/m',
    agents: [{ name: 'clerk', tools: ['order_status'] }],
  });
  const { chain } = await muster.call('message.post', {
    team: 'shop',
    text: 'Where is it?',
    metadata: { customer: 9 },
  });

  expect(await muster.call('chain.get', { team: 'shop', chain, wait: 60 })).toMatchObject({ result: 'Shipped.' });
  expect(app.get(Orders).looked).toEqual([{ order: 'A-17', agent: 'clerk', metadata: { customer: 9 } }]);
  expect(JSON.stringify(requests[1].messages)).toContain('left the depot');
  await expect(muster.call('team.list', {}, { token: undefined })).rejects.toMatchObject({ code: 'unauthenticated' });

  await auditStore(app.get(Muster).parts.store);
  await app.close();
  const again = await application(file);
  expect((await again.muster.call('message.list', { team: 'shop' })).items).toHaveLength(2);
});

it('does not start with a tool that no model could call', async () => {
  await expect(application(join(scratchFolder(), 'muster.db'), 'order status')).rejects.toThrow('cannot be registered');
});
