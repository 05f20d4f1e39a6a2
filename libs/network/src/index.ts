export { AddressGuard, AddressRefused, ALLOWED_ADDRESSES } from './address-guard.js';
export * from './bodies.js';
export type { Send } from './connections.js';
export * from './failures.js';
export { sender } from './sender.js';
