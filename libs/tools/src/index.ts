export * from './outside-tool.js';
export * from './toolbox.js';
export * from './reserved-names.js';
