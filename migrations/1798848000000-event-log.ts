import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

/** Most commits are long enough for Postgres to compress them, and its default method costs more than the insert. */
const FASTER_COMPRESSION = `DO $$ BEGIN
  IF EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)) THEN
    EXECUTE 'ALTER TABLE commits ALTER COLUMN events SET COMPRESSION lz4';
  END IF;
END $$`;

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
        events: 'text',
      },
    });
    if (runner.dataSource.options.type === 'postgres') await runner.query(FASTER_COMPRESSION);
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
