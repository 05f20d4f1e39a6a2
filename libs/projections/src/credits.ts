import type { ModelGroup } from './group.js';

export const creditsModels: ModelGroup = {};
