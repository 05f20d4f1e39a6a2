import type { Capability } from '../capability.js';
import type { PeerInputs } from './events.js';

export const peers: Capability<PeerInputs> = { inputs: {} };
