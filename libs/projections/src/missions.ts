import type { ModelGroup } from './group.js';

export const missionsModels: ModelGroup = {};
