import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Missions1798848000012 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'missions', {
      key: ['stream', 'slot'],
      columns: {
        stream: 'text',
        slot: 'bigint',
        goal: 'text?',
        phase: 'text?',
        status: 'text?',
        started_at: 'bigint?',
        started_seq: 'bigint?',
        deleted_seq: 'bigint?',
      },
    });
    await createTable(runner, 'playbook_versions', {
      key: ['stream', 'version'],
      columns: { stream: 'text', version: 'bigint', entry: 'text' },
    });
    await createTable(runner, 'playbook_proposals', {
      key: ['stream', 'id'],
      columns: { stream: 'text', id: 'bigint', entry: 'text?', decision: 'text?' },
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['playbook_proposals', 'playbook_versions', 'missions']);
  }
}
