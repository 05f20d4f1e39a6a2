import type { connectorOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const connectorHandlers: Handlers<typeof connectorOperations> = {};
