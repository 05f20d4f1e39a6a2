export * from './decision.js';
export * from './event.js';
export * from './refusal.js';
export * from './rules.js';
