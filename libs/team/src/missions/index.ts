export type * from './events.js';
export * from './vocabulary.js';
