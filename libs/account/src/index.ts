export * from './account.js';
export type { ServiceTool, ToolOffer } from './service-tools.js';
export type * from './credits.js';
export type * from './playbook.js';
