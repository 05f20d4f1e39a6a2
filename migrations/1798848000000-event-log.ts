import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

/** Commits come compressed, and one that fits a page is quicker to write and to read there. */
const AS_THEY_COME = 'ALTER TABLE commits ALTER COLUMN events SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160)';

export class EventLog1798848000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'streams', {
      key: ['id'],
      columns: {
        id: 'text',
        kind: 'text',
        account: 'text',
        shard: 'bigint',
        name: 'text?',
        due: 'bigint?',
        projected: 'bigint',
      },
      indexes: [{ columnNames: ['account', 'name'] }, { columnNames: ['due'], where: 'due IS NOT NULL' }],
      narrow: true,
    });
    await createTable(runner, 'commits', {
      key: ['stream', 'first_seq'],
      columns: {
        stream: 'text',
        first_seq: 'bigint',
        last_seq: 'bigint',
        format: 'bigint',
        hash: 'text',
        marks: 'text',
        events: 'bytes',
      },
    });
    if (runner.dataSource.options.type === 'postgres') await runner.query(AS_THEY_COME);
    await createTable(runner, 'blobs', {
      key: ['owner', 'digest'],
      columns: { owner: 'text', digest: 'text', content: 'text' },
    });
    await createTable(runner, 'snapshots', {
      key: ['stream', 'seq'],
      columns: { stream: 'text', version: 'text', seq: 'bigint', hash: 'text', state: 'bytes' },
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['snapshots', 'blobs', 'commits', 'streams']);
  }
}
