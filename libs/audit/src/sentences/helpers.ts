import type { Sentences } from './phrases.js';

export const helperSentences: Sentences = {};
