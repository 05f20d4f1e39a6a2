import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Presets1798848000009 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'presets', {
      key: ['account', 'name_key', 'version'],
      columns: {
        account: 'text',
        name_key: 'text',
        version: 'bigint',
        shared: 'bigint',
        published_at: 'bigint',
        // An unpublished version keeps its row without these, so that its number is never given again.
        summary: 'text?',
        asks: 'text?',
        words: 'text?',
        file: 'bytes?',
      },
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['presets']);
  }
}
