import type { ModelGroup } from './group.js';

export const botsModels: ModelGroup = {};
