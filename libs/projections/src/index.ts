export * from './approval-gates.js';
export * from './cooldowns.js';
export * from './history.js';
export * from './read-models.js';
export * from './state-versions.js';
export * from './usage.js';
export * from './service-calls.js';
export * from './service-tools.js';
