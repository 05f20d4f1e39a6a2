export * from './json.js';
export * from './json-schema.js';
export * from './suggestions.js';
