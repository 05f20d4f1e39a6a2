import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Accounts1798848000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'accounts', {
      key: ['id'],
      columns: { id: 'text', name: 'text', created_at: 'bigint' },
      indexes: [{ columnNames: ['name'], isUnique: true }],
    });
    await createTable(runner, 'tokens', {
      key: ['id'],
      columns: {
        id: 'text',
        account: 'text',
        name: 'text',
        role: 'text',
        team: 'text?',
        agent: 'text?',
        hash: 'text',
        created_at: 'bigint',
        revoked_at: 'bigint?',
      },
      indexes: [{ columnNames: ['hash'], isUnique: true }, { columnNames: ['account'] }],
    });
    await createTable(runner, 'providers', {
      key: ['account', 'name'],
      columns: { account: 'text', name: 'text', settings: 'text', sealed_key: 'text?' },
    });
    await createTable(runner, 'model_aliases', {
      key: ['account', 'alias'],
      columns: { account: 'text', alias: 'text', model: 'text' },
    });
    await createTable(runner, 'requests', {
      key: ['account', 'request_key'],
      columns: { account: 'text', request_key: 'text', digest: 'text', sealed_answer: 'text?', expires_at: 'bigint' },
      indexes: [{ columnNames: ['expires_at'] }],
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['requests', 'model_aliases', 'providers', 'tokens', 'accounts']);
  }
}
