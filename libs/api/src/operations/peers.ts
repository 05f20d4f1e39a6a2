export const peerOperations = {};
