import type { Sentences } from './phrases.js';

export const roomSentences: Sentences = {};
