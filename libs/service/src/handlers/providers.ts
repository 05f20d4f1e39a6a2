import type { providerOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const providerHandlers: Handlers<typeof providerOperations> = {};
