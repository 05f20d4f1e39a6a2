export { AddressGuard, AddressRefused, ALLOWED_ADDRESSES } from './address-guard.js';
export type { Send } from './connections.js';
export { sender } from './sender.js';
