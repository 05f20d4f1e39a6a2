export type * from './events.js';
export { spentToday, dayOf } from './ledger.js';
export type * from './settings.js';
