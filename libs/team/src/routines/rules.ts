import type { Capability } from '../capability.js';
import type { RoutineInputs } from './events.js';

export const routines: Capability<RoutineInputs> = { inputs: {} };
