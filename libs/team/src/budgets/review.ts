export { reviewBudgetMark as reviewBudget } from './reservations.js';
