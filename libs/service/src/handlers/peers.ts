import type { peerOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const peerHandlers: Handlers<typeof peerOperations> = {};
