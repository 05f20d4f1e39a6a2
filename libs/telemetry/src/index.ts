export * from './telemetry.js';
export { parseTraceparent } from './trace-ids.js';
