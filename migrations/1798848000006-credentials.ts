import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Credentials1798848000006 implements MigrationInterface {
  async up(_runner: QueryRunner): Promise<void> {}

  async down(_runner: QueryRunner): Promise<void> {}
}
