import type { ModelGroup } from './group.js';

export const workspaceModels: ModelGroup = {};
