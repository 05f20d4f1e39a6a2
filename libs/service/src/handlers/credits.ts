import type { creditOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const creditHandlers: Handlers<typeof creditOperations> = {};
