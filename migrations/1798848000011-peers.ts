import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Peers1798848000011 implements MigrationInterface {
  async up(_runner: QueryRunner): Promise<void> {}

  async down(_runner: QueryRunner): Promise<void> {}
}
