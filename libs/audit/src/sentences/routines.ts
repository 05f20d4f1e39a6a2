import type { Sentences } from './phrases.js';

export const routineSentences: Sentences = {};
