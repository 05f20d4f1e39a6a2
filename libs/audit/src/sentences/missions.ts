import type { Sentences } from './phrases.js';

export const missionSentences: Sentences = {};
