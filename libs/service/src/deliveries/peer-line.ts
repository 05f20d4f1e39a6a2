import type { ErrandContext } from '#lib/agent';
import type { PeerReply, PeerTurn } from '#lib/team';

/** What deliveries and rooms need of an account's peers. */
export interface PeerLine {
  names(account: string): Promise<string[]>;
  /**
   * After a restart or a hand-over it is called again with the same `key`, and must then join the run that it began.
   * `signal` also fires when this node lets go of the team. The run is unwanted only once `isWithdrawn()`.
   */
  takeTurn(turn: PeerTurn, context: ErrandContext & { isWithdrawn(): boolean }): Promise<PeerReply>;
}
