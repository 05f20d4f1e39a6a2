import type { ModelGroup } from './group.js';

export const routinesModels: ModelGroup = {};
