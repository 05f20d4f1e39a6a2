import type { ModelGroup } from './group.js';

export const roomsModels: ModelGroup = {};
