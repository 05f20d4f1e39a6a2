import type { roomOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const roomHandlers: Handlers<typeof roomOperations> = {};
