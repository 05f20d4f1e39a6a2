import type { Sentences } from './phrases.js';

export const botSentences: Sentences = {};
