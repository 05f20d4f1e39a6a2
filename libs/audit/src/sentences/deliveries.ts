import type { Sentences } from './phrases.js';

export const deliverySentences: Sentences = {};
