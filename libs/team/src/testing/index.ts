export * from './cast.js';
export * from './story.js';
