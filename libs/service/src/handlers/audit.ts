import type { auditOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const auditHandlers: Handlers<typeof auditOperations> = {};
