import type { Evolvers } from '#lib/rules';
import type { Team } from '../team.js';

export interface PeerState {}

export function emptyPeerState(): PeerState {
  return {};
}

export type PeerLetter = never;

export interface PeerInputs {}

export interface PeerEvents extends PeerInputs {}

export const evolvePeers: Evolvers<Team, PeerEvents> = {};
