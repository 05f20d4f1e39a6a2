export type * from '#lib/api';
export * from './client.js';
export * from './error.js';
