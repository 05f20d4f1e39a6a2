export { connectionOptions, isInbox, NODE_INBOX } from './connection.js';
export { fits, pack, PARCEL_HEADER, parcelsCollected, unpack, type Packed } from './parcels.js';
