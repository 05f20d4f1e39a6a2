import { ACCOUNT_CASES } from './account-cases.js';
import { TEAM_CASES } from './team-cases.js';

export const CASES = Object.values({ ...TEAM_CASES, ...ACCOUNT_CASES });
