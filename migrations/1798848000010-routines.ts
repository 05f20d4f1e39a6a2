import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Routines1798848000010 implements MigrationInterface {
  async up(_runner: QueryRunner): Promise<void> {}

  async down(_runner: QueryRunner): Promise<void> {}
}
