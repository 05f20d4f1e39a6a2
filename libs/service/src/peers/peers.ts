import type { PeerReply } from '#lib/team';
import type { PeerLine } from '../deliveries/peer-line.js';
import { Feature } from '../feature.js';

export class Peers extends Feature implements PeerLine {
  names(): Promise<string[]> {
    return Promise.resolve([]);
  }

  takeTurn(): Promise<PeerReply> {
    return Promise.reject(new Error('This account has no peers.'));
  }
}
