export type * from './events.js';
export { spentToday, dayOf, reservedTokens } from './ledger.js';
export * from './settings.js';
