export * from './command.js';
export { Sandbox } from './sandbox.js';
