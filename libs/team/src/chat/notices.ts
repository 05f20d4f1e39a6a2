import { RUNTIME, type Seq } from '#lib/rules';
import type { Chain } from '../chains/events.js';
import type { TeamDecision } from '../team.js';

/** Says something in the chat in the runtime's own voice. A notice wakes nobody. */
export function postNotice(d: TeamDecision, chain: Chain, text: string, cause?: Seq): void {
  d.emit('message.posted', { author: RUNTIME, text, thread: chain.thread, notice: true }, chain.id, cause);
}
