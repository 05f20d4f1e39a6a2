import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Credits1798848000007 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'prices', { key: ['name'], columns: { name: 'text', price: 'text' } });
    await createTable(runner, 'balances', {
      key: ['stream', 'account'],
      columns: {
        stream: 'text',
        account: 'text',
        prepaid: 'bigint?',
        added: 'bigint',
        spent: 'bigint',
        lent: 'bigint',
      },
    });
    await createTable(runner, 'ledger', {
      key: ['stream', 'day', 'top_up', 'team'],
      columns: { stream: 'text', day: 'bigint', top_up: 'bigint', team: 'text', remarks: 'text?', amount: 'bigint' },
    });
    await createTable(runner, 'webhooks', {
      key: ['id'],
      columns: {
        id: 'text',
        account: 'text',
        name: 'text',
        format: 'text',
        topics: 'text',
        team: 'text?',
        origin: 'text',
        sealed: 'text',
        created_at: 'bigint',
      },
      indexes: [{ columnNames: ['account', 'name'], isUnique: true }],
    });
    await createTable(runner, 'webhook_cursors', {
      key: ['stream'],
      columns: { stream: 'text', seq: 'bigint', event_time: 'bigint?' },
    });
    await createTable(runner, 'webhook_messages', {
      key: ['id'],
      columns: {
        id: 'text',
        webhook: 'text',
        topic: 'text',
        team: 'text',
        stream: 'text',
        seq: 'bigint',
        event_time: 'bigint',
        status: 'text',
        attempts: 'bigint',
        due: 'bigint',
        error: 'text?',
      },
      indexes: [{ columnNames: ['webhook', 'status', 'due'] }, { columnNames: ['webhook', 'event_time'] }],
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['webhook_messages', 'webhook_cursors', 'webhooks', 'ledger', 'balances', 'prices']);
  }
}
