export type * from './events.js';
export { requireExposure } from './exposures.js';
