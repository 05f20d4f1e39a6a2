export type * from './events.js';
export { spentToday, dayOf } from './ledger.js';
export * from './settings.js';
