import type { screenOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const screenHandlers: Handlers<typeof screenOperations> = {};
