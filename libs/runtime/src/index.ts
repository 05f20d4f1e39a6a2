export * from './clock.js';
export * from './host.js';
export * from './log-index.js';
export * from './ownership.js';
export * from './projector.js';
export * from './request-keys.js';
export * from './rows.js';
export * from './runtime.js';
