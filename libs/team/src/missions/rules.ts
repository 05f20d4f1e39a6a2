import type { Capability } from '../capability.js';
import type { MissionInputs } from './events.js';

export const missions: Capability<MissionInputs> = { inputs: {} };
