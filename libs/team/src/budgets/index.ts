export { hasLoan } from './borrowing.js';
export type * from './events.js';
export { reservedTokens, spentToday } from './ledger.js';
export { hasMoneyBudget, limitsOn, type Limit } from './limits.js';
export { dayOf, spentIn } from './meter.js';
export { inDollars, isSameRate, worstCost, type Rate } from './rates.js';
export * from './settings.js';
