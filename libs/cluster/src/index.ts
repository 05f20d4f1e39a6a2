export type { Answer, Cipher, Hop } from './hop.js';
export * from './cluster.js';
