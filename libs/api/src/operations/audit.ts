import { backupOperations } from './audit/backup.js';
import { historyOperations } from './audit/history.js';
import { proofOperations } from './audit/proof.js';
import { rewritingOperations } from './audit/rewriting.js';

export * from './audit/backup.js';
export * from './audit/history.js';
export type { Point } from './audit/point.js';
export * from './audit/proof.js';
export * from './audit/rewriting.js';

export const auditOperations = {
  ...historyOperations,
  ...proofOperations,
  ...rewritingOperations,
  ...backupOperations,
};
