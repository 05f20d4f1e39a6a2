import type { missionOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const missionHandlers: Handlers<typeof missionOperations> = {};
