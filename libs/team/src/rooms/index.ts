export type * from './events.js';
export type { DeclaredRoom } from './declared.js';
