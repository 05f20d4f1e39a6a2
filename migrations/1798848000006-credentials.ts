import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Credentials1798848000006 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'credentials', {
      key: ['account', 'kind', 'holder', 'name'],
      columns: {
        account: 'text',
        kind: 'text',
        holder: 'text',
        name: 'text',
        terms: 'text',
        sealed: 'text',
        stream: 'text?',
        agent: 'text?',
        locked_until: 'bigint?',
      },
      indexes: [{ columnNames: ['stream'] }],
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['credentials']);
  }
}
