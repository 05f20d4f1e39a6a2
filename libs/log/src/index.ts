export * from './format.js';
export * from './group-commit.js';
export * from './open.js';
export * from './reader.js';
export * from './snapshots.js';
export * from './store.js';
export * from './streams.js';
