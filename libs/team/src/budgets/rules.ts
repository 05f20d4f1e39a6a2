import type { Capability } from '../capability.js';
import type { CreditInputs } from './events.js';

export const credit: Capability<CreditInputs> = { inputs: {} };
