export { isLocal, isWellFormed, readAddress, writeAddress, type BotAddress } from './addresses.js';
export { DELIVERY_ENDINGS } from './events.js';
export { PEER_TURN, type PeerReply, type PeerTurn } from './summons/peer-turns.js';
export { messageAgent } from './tools.js';
