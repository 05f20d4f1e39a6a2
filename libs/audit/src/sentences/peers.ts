import type { Sentences } from './phrases.js';

export const peerSentences: Sentences = {};
