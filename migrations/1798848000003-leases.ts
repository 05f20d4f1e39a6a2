import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Leases1798848000003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'nodes', {
      key: ['name'],
      columns: { name: 'text', run: 'text', state: 'text', expires_at: 'bigint' },
    });
    await createTable(runner, 'shards', { key: ['id'], columns: { id: 'bigint', run: 'text?', epoch: 'bigint' } });
    const rows = Array.from({ length: 64 }, (_, id) => `(${id}, 0)`);
    await runner.query(`INSERT INTO shards (id, epoch) VALUES ${rows.join(', ')}`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['shards', 'nodes']);
  }
}
