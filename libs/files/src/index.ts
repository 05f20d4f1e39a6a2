export * from './attachment.js';
export * from './content.js';
export { extract } from './extract.js';
export { extractHere } from './extracting.js';
export * from './folder.js';
export * from './parts.js';
