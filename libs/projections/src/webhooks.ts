import type { ModelGroup } from './group.js';

export const webhooksModels: ModelGroup = {};
