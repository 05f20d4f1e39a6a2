import type { presetOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const presetHandlers: Handlers<typeof presetOperations> = {};
