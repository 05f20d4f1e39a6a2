import type { Capability } from '../capability.js';
import type { HelperInputs } from './events.js';

export const helpers: Capability<HelperInputs> = { inputs: {} };
