export * from './account.js';
export { isOffered, qualified } from './service-tools.js';
export type * from './service-tools.js';
export type * from './credits.js';
export type * from './playbook.js';
