export * from './events.js';
export { requireScreenOwner, screenSettingsOf } from './settings.js';
export { COMPUTER, hasComputer } from './tools.js';
export { screenWaitsOf } from './waits.js';
