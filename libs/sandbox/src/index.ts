export * from './command.js';
export { Sandbox, type SandboxOptions } from './sandbox.js';
export type { SandboxKind } from './settings.js';
