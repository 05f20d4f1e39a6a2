import type { Sentences } from './phrases.js';

export const screenSentences: Sentences = {};
