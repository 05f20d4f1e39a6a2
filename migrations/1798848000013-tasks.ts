import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Tasks1798848000013 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'tasks', {
      key: ['stream', 'id'],
      columns: { stream: 'text', id: 'bigint', status: 'text', owner: 'text', card: 'text?', note: 'text?' },
      indexes: [{ columnNames: ['stream', 'status', 'id'] }],
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['tasks']);
  }
}
