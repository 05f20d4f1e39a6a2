export { Computer } from './computer.js';
export { BUTTONS, WHEEL, type Point } from './hands.js';
export { Leftovers } from './leftovers.js';
export { INSTALL, listMissing, NEEDS_LINUX } from './packages.js';
export { requireReady, type Site } from './readiness.js';
export { BROWSER_ACTIONS, type BrowserAction } from './tabs.js';
export type { Viewer } from './viewer.js';
