import type { Capability } from '../capability.js';
import type { BotInputs } from './events.js';

export const bots: Capability<BotInputs> = { inputs: {} };
