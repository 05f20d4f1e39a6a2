import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Workspace1798848000005 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'uploads', {
      key: ['account', 'id', 'start'],
      // The bytes come last, so that SQLite need not page through them for the other columns.
      columns: {
        account: 'text',
        id: 'text',
        start: 'bigint',
        size: 'bigint',
        expires_at: 'bigint',
        used: 'bigint',
        data: 'bytes',
      },
      indexes: [{ columnNames: ['expires_at'] }],
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['uploads']);
  }
}
