import type { webhookOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const webhookHandlers: Handlers<typeof webhookOperations> = {};
