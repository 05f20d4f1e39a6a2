import type { Capability } from '../capability.js';
import type { ScreenInputs } from './events.js';

export const screens: Capability<ScreenInputs> = { inputs: {} };
