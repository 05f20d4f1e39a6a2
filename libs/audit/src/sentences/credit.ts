import type { Sentences } from './phrases.js';

export const creditSentences: Sentences = {};
