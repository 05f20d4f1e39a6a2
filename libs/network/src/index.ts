export { AddressGuard, AddressRefused, ALLOWED_ADDRESSES } from './address-guard.js';
export * from './bodies.js';
export type { Post, Send } from './connections.js';
export * from './failures.js';
export { poster, sender } from './sender.js';
