import type { workspaceOperations } from '#lib/api';
import type { Handlers } from './context.js';

export const workspaceHandlers: Handlers<typeof workspaceOperations> = {};
