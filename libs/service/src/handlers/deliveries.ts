import type { deliveryOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const deliveryHandlers: Handlers<typeof deliveryOperations> = {};
