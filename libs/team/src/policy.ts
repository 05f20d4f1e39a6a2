import type { Seq } from '#lib/rules';
import type { Task } from './tasks/events.js';

/** How a protocol on top of the team narrows its rules. It is data: a capability's evolvers set it. */
export interface Policy {
  /** The member who hears of every missed ACK, and is reminded twice of a step of its own. */
  lead?: string;
  /** The IDs of the members who owe the protocol a step, so that an ACK is not all that their turn is for. */
  busy?: Set<Seq>;
  /** With this, tasks are handed out and closed by the protocol, and not by whoever wishes. */
  board?: {
    /** The one task that each member may claim, by its ID. */
    offers: Map<Seq, Task>;
    /** What to do instead of any other claim, and instead of a change. */
    noOffer: string;
    noChange: string;
  };
  /** State keys that begin with `prefix` are written by the protocol alone. */
  reservedKeys?: { prefix: string; instead: string };
}
