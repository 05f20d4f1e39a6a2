import type { equipmentOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const equipmentHandlers: Handlers<typeof equipmentOperations> = {};
