import type { ModelGroup } from './group.js';

export const peersModels: ModelGroup = {};
