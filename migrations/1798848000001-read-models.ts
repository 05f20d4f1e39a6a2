import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class ReadModels1798848000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'versions', { key: ['name'], columns: { name: 'text', version: 'bigint' } });
    for (const index of ['log_index', 'state_versions']) {
      await createTable(runner, index, {
        key: ['stream', 'name', 'last_seq'],
        columns: { stream: 'text', name: 'text', last_seq: 'bigint', seqs: 'text' },
        narrow: true,
      });
    }
    await createTable(runner, 'cooldowns', {
      key: ['stream', 'name'],
      columns: { stream: 'text', name: 'text', seq: 'bigint', ends_at: 'bigint' },
      indexes: [{ columnNames: ['stream', 'ends_at'] }],
      narrow: true,
    });
    await createTable(runner, 'approval_gates', {
      key: ['stream', 'id'],
      columns: {
        stream: 'text',
        id: 'bigint',
        account: 'text',
        opened_at: 'bigint?',
        request: 'text?',
        verdict: 'text?',
      },
      indexes: [{ columnNames: ['account', 'opened_at'], where: 'verdict IS NULL' }],
    });
    await createTable(runner, 'usage', {
      key: ['stream', 'day', 'agent', 'model'],
      columns: {
        stream: 'text',
        day: 'bigint',
        agent: 'text',
        model: 'text',
        calls: 'bigint',
        unpriced_calls: 'bigint',
        input_tokens: 'bigint',
        cached_tokens: 'bigint',
        output_tokens: 'bigint',
        assumed_tokens: 'bigint',
        cost: 'bigint',
      },
      narrow: true,
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['usage', 'approval_gates', 'cooldowns', 'state_versions', 'log_index', 'versions']);
  }
}
