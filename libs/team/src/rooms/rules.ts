import type { Capability } from '../capability.js';
import type { RoomInputs } from './events.js';

export const rooms: Capability<RoomInputs> = { inputs: {} };
