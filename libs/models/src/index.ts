export * from './model.js';
export * from './scripted.js';
