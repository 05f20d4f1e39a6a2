export * from './outside-tool.js';
export * from './toolbox.js';
