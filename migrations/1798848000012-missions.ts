import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Missions1798848000012 implements MigrationInterface {
  async up(_runner: QueryRunner): Promise<void> {}

  async down(_runner: QueryRunner): Promise<void> {}
}
