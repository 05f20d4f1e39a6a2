// Muster inside a Nest application, with a tool that calls one of the application's services. It needs no server.
//   node examples/integrations/nest-module.mjs
// Decorators are called as functions here, so that Node runs the file as it is.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Muster, MusterModule } from 'muster';

class Orders {
  refund(order) {
    console.log(`Refunded order ${order}.`);
    return { refunded: true };
  }
}

class OrdersModule {}
Module({ providers: [Orders], exports: [Orders] })(OrdersModule);

const folder = mkdtempSync(join(tmpdir(), 'muster-example-'));
const runtime = MusterModule.forRootAsync({
  imports: [OrdersModule],
  inject: [Orders],
  useFactory: (orders) => ({
    // A real application keeps all three from one start to the next.
    store: { file: join(folder, 'muster.db') },
    secret: randomUUID(),
    token: randomUUID(),
    tools: [
      {
        name: 'refund',
        description: 'Refunds an order in full.',
        parameters: { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] },
        run: ({ order }) => orders.refund(order),
      },
    ],
  }),
});

class AppModule {}
Module({ imports: [runtime] })(AppModule);

const app = await NestFactory.createApplicationContext(AppModule, { logger: ['error'] });
const muster = app.get(Muster);

await muster.call('team.apply', {
  name: 'support',
  model: 'scripted',
  agents: [{ name: 'clerk', tools: ['refund'] }],
  script: [
    {
      agent: 'clerk',
      steps: [{ calls: [{ tool: 'refund', arguments: { order: 'A-17' } }] }],
      say: 'It is on its way.',
    },
  ],
});
const { chain } = await muster.call('message.post', { team: 'support', text: 'Please refund order A-17.' });
const { result } = await muster.call('chain.get', { team: 'support', chain, wait: 30 });
console.log(`clerk: ${result}`);

await app.close();
rmSync(folder, { recursive: true });
