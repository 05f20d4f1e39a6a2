import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Workspace1798848000005 implements MigrationInterface {
  async up(_runner: QueryRunner): Promise<void> {}

  async down(_runner: QueryRunner): Promise<void> {}
}
