import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Peers1798848000011 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'peers', {
      key: ['account', 'folded_name'],
      columns: {
        account: 'text',
        folded_name: 'text',
        id: 'text',
        name: 'text',
        url: 'text',
        sealed_key: 'text?',
        created_at: 'bigint',
      },
    });
    await createTable(runner, 'peer_runs', {
      key: ['message'],
      columns: { message: 'text', run: 'text', created_at: 'bigint' },
      indexes: [{ columnNames: ['created_at'] }],
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['peer_runs', 'peers']);
  }
}
