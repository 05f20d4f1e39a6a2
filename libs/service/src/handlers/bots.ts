import type { botOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const botHandlers: Handlers<typeof botOperations> = {};
