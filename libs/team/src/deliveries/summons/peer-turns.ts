import type { Seq } from '#lib/rules';

/** The errand that has a peer take a turn. */
export const PEER_TURN = 'peer_turn';

export type PeerTurn = {
  /** The name that the account gave the peer. */
  peer: string;
  /** The same for every turn of one sender in one thread, or of one room. It is unique only within the team. */
  conversation: string;
  /** What the peer is told before the messages. */
  instruction: string;
  /** Each author is `user`, `team/name` or `peer:name`. */
  messages: { author: string; text: string }[];
  /** The depth at which the peer's turn runs. */
  depth: number;
  /** For the rules, which find by it who waits. */
  owner: Seq;
};

/** An empty text or a silence token is a silent reply. A failure is thrown, with a message that people can read. */
export type PeerReply = { text: string };
