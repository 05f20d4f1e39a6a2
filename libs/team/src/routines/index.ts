export type * from './events.js';
export type { DeclaredRoutine } from './declared.js';
