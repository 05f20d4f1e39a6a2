import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable, dropTables } from './tables.js';

export class Bots1798848000008 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTable(runner, 'contacts', {
      key: ['stream', 'chat'],
      columns: {
        stream: 'text',
        chat: 'text',
        account: 'text?',
        kind: 'text?',
        folded: 'text?',
        card: 'text?',
        since: 'bigint?',
        gone: 'bigint?',
        last_seq: 'bigint?',
        last_message: 'text?',
        read_seq: 'bigint?',
        dismissed: 'bigint?',
      },
      indexes: [
        { columnNames: ['account', 'kind', 'folded', 'stream', 'chat'] },
        { columnNames: ['account', 'folded', 'stream', 'chat'], where: 'gone = 0' },
      ],
    });
    await createTable(runner, 'marks', {
      key: ['stream', 'chat'],
      columns: { stream: 'text', chat: 'text', account: 'text', seq: 'bigint', raised_at: 'bigint?', mark: 'text' },
      indexes: [{ columnNames: ['account', 'raised_at', 'stream', 'seq'], where: "mark <> ''" }],
    });
  }

  async down(runner: QueryRunner): Promise<void> {
    await dropTables(runner, ['marks', 'contacts']);
  }
}
