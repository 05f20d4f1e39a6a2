import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class TasksAndRoutines1798848000013 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'tasks', {
      key: ['stream', 'id'],
      columns: { stream: 'text', id: 'bigint', status: 'text', owner: 'text', card: 'text?', note: 'text?' },
      indexes: [{ columnNames: ['stream', 'status', 'id'] }],
    });
    await createTable(runner, 'routines', {
      key: ['stream', 'id'],
      columns: {
        stream: 'text',
        id: 'bigint',
        agent: 'text',
        plan: 'text?',
        next: 'text?',
        last: 'text?',
        paused: 'bigint?',
        running: 'bigint?',
        failures: 'bigint?',
        gone: 'bigint?',
      },
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['routines', 'tasks']);
  }
}
