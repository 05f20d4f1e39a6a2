import type { routineOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const routineHandlers: Handlers<typeof routineOperations> = {};
