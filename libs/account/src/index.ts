export * from './account.js';
export type { ServiceTool, ToolOffer } from './service-tools.js';
