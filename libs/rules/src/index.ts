export * from './decision.js';
export * from './event.js';
export * from './letters.js';
export * from './refusal.js';
export * from './rules.js';
export * from './time.js';
