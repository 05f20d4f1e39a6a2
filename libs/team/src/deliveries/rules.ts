import type { Capability } from '../capability.js';
import type { DeliveryInputs } from './events.js';

export const deliveries: Capability<DeliveryInputs> = { inputs: {} };
