import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class ServiceTools1798848000004 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'service_tools', {
      key: ['stream', 'name'],
      columns: { stream: 'text', name: 'text', offer: 'text?', version: 'bigint?', status: 'text' },
    });
    await createTable(runner, 'service_calls', {
      key: ['stream', 'id'],
      columns: {
        stream: 'text',
        id: 'bigint',
        account: 'text',
        tool: 'text?',
        turn: 'bigint',
        offered_at: 'bigint?',
        closed_at: 'bigint?',
      },
      indexes: [{ columnNames: ['account', 'tool', 'offered_at'], where: 'closed_at IS NULL' }],
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['service_calls', 'service_tools']);
  }
}
